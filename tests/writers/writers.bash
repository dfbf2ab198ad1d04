# For bats files that read cstat's formats back. Load it after helpers.
# shellcheck shell=bash disable=SC2034

# The options that write each new format to a file of its name.
EXPORT_ALL=(--export sheet:sheet --export ndjson:ndjson --export markdown:markdown
    --export openmetrics:openmetrics --export html:html)

# Run Python with the functions of readers.py.
read_back() {
    PYTHONPATH=$ROOT/tests/writers timeout 120 python3 -B -c "import re
from readers import *
$1"
}
