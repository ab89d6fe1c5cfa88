"""MkDocs hooks. The README becomes the front page, and the examples' reports a gallery."""

import io
import json
import tempfile
from functools import cache
from pathlib import Path

import pypdfium2
from mkdocs.structure.files import File

import reportgen
from reportgen.render.markdown import text

ROOT = Path(__file__).parents[1]
SPECS = sorted((ROOT / "examples").glob("*.yaml"))
# What the pages link to outside docs/. Each keeps its path in the site.
LINKED = [
    *SPECS,
    ROOT / "examples/site/mkdocs.yml",
    ROOT / "out/sample/page-one.png",
    ROOT / "out/sample/report.pdf",
    ROOT / "reportgen/results.schema.json",
]
LICENCE = "templates/fonts/LICENSE.md"  # MkDocs leaves a folder of that name out


@cache
def report_files(spec, built):
    """An example's files by name, with a picture of page one."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(built) / spec.stem if built else Path(scratch)
        if not built:
            reportgen.build(spec).write(folder)
        files = {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    picture = io.BytesIO()
    pypdfium2.PdfDocument(files["report.pdf"])[0].render(scale=1.2).to_pil().save(picture, "png")
    return files | {"page-one.png": picture.getvalue()}


def on_files(files, config):
    added = {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in LINKED}
    added["font-licence.txt"] = (ROOT / LICENCE).read_bytes()
    readme = (ROOT / "README.md").read_text("utf-8")
    added["index.md"] = readme.replace("](docs/", "](").replace(LICENCE, "font-licence.txt")
    for spec in SPECS:
        for name, content in report_files(spec, config.extra["reports"]).items():
            if not name.endswith(".md"):
                added[f"reports/{spec.stem}/{name}"] = content
    for address, content in added.items():
        files.append(File.generated(config, address, content=content))
    return files


def on_page_markdown(markdown, page, config, files):
    markdown = markdown.replace("](../README.md", "](index.md").replace("](../", "](")
    if page.file.src_uri != "gallery.md":
        return markdown
    return markdown + "".join(entry(spec, config.extra["reports"]) for spec in SPECS)


def entry(spec, built):
    results, folder = json.loads(report_files(spec, built)["results.json"]), f"reports/{spec.stem}"
    return f"""
## {spec.stem}: {text(results["title"])}

{text(results["conclusion"]["text"])}

[The report]({folder}/report.html) · [PDF]({folder}/report.pdf) · [Its spec](examples/{spec.name})

[![Page one of this report]({folder}/page-one.png){{ width=420 }}]({folder}/report.html)
"""
