# What the tests of rows by task share.
# shellcheck shell=bash disable=SC2154 # bats shares $output

# value_of LABEL_REGEX EVENT: the sum of the rows of CSV.
value_of() {
    awk -F, -v label="^$1\$" -v event="$2" '$1 ~ label && $4 == event { sum += $2; rows++ }
        END { if (rows) printf "%.0f\n", sum }' <<<"$output"
}
