"""Read each format back with a parser that shares nothing with cstat."""
import csv
import html.parser
import io
import json
import os

ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


def load(path):
    with open(path, encoding="utf-8", newline="") as file:
        return file.read()


def csv_rows(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))


def sheet(text, separator=","):
    """The rows by title. Titles are unique, and all rows as wide as the header."""
    header, *rows = csv_rows(text, separator)
    assert len(set(header)) == len(header), header
    assert {len(row) for row in rows} == {len(header)}, rows
    return [dict(zip(header, row)) for row in rows]


def json_lines(text):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")
    assert text.endswith("\n")
    return [json.loads(line, parse_constant=refuse) for line in text[:-1].split("\n")]


def ndjson(text, kind=None):
    """The objects, or those of one type. Each must fit the schema, and be described by it whole."""
    import jsonschema
    schema = json.loads(load(f"{ROOT}/docs/ndjson-1.schema.json"))
    objects = json_lines(text)
    validator = jsonschema.Draft202012Validator(schema)
    for item in objects:
        validator.validate(item)
        assert set(item) - {"type"} <= set(schema["$defs"][item["type"]]["properties"]), item
    assert (objects[0]["type"], objects[-1]["type"]) == ("report", "end")
    return [item for item in objects if kind in (None, item["type"])]


def samples(text, is_openmetrics=True):
    """(name, labels, value) for each sample; no two have the same name and labels."""
    from prometheus_client import parser
    from prometheus_client.openmetrics import parser as strict_parser
    families = (strict_parser if is_openmetrics else parser).text_string_to_metric_families(text)
    found = [(s.name, s.labels, s.value) for family in families for s in family.samples]
    assert len({(name, *sorted(labels.items())) for name, labels, _ in found}) == len(found)
    assert text.endswith("# EOF\n")
    return found


def sample(found, name, **labels):
    """The value of the one sample that has at least these labels."""
    value, = [s[2] for s in found if s[0] == name and labels.items() <= s[1].items()]
    return value


class Page(html.parser.HTMLParser):
    """The tags, the text and the tables of a page. A table is rows of texts, the headings first."""

    def __init__(self, text):
        super().__init__()
        self.elements, self.tables, self.text, self.in_cell = [], [], [], False
        self.feed(text)
        self.close()
        self.text = "".join(self.text)
        self.tags = {tag for tag, _ in self.elements}

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in ("td", "th"):
            self.tables[-1][-1].append("")
            self.in_cell = True

    def handle_endtag(self, tag):
        self.in_cell &= tag not in ("td", "th", "table")

    def handle_data(self, data):
        self.text.append(data)
        if self.in_cell:
            self.tables[-1][-1][-1] += data.replace("\n", "")

    def having(self, attribute):
        return [found[attribute] for _, found in self.elements if attribute in found]

    def table(self, heading):
        """The rows, by heading, of the first table that has this heading."""
        header, *rows = next(t for t in self.tables if heading in map(str.strip, t[0]))
        assert {len(row) for row in rows} == {len(header)}, rows
        return [dict(zip(map(str.strip, header), row)) for row in rows]


def markdown(text):
    from markdown_it import MarkdownIt
    page = Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text))
    assert page.tags <= set("h3 h4 p ul li strong code table thead tbody tr th td".split())
    return page


def report(text):
    """A page that runs nothing, fetches nothing, and draws with finite numbers."""
    page = Page(text)
    assert page.tags <= set("""html head meta title style body header h1 h2 p span small dl dt dd
        div section details summary figure figcaption svg g path circle text b i em br
        table thead tbody tr th td""".split()), page.tags
    assert {name for _, found in page.elements for name in found} <= set("""lang charset name id
        content http-equiv class role viewbox aria-label d x y cx cy r style title""".split())
    for value in page.having("d") + page.having("x") + page.having("y") + page.having("style"):
        assert "nan" not in value and "inf" not in value and "url" not in value, value
    assert text.endswith("</html>\n")
    return page


def paths(page, kind):
    """The outline of each drawn path of this class."""
    return [found["d"] for tag, found in page.elements
            if tag == "path" and kind in found["class"].split()]
