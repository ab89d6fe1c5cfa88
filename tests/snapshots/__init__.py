"""The text of each example, kept so that a change of wording shows in a diff.

`make snapshots` rewrites the files in this folder. Read the diff before you commit it.
"""

import re
from pathlib import Path

from tests.pages import text_of

FOLDER = Path(__file__).parent


def without_versions(page):
    """The report's id and its list of versions change with every library that is upgraded."""
    page = re.sub(r"(?<=[Rr]eport )[0-9a-f]{10}\b", "ID", page)
    return re.sub(r"(?<=Made with )reportgen .*?(?=\. )", "VERSIONS", page)


def snapshot(page):
    """Less the links to other files, which depend on the formats that were written."""
    return text_of(re.sub(r'<p class="beside">.*', "", without_versions(page)))
