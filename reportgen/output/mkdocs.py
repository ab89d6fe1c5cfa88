"""Whether a folder is among the sources of a MkDocs site."""

from pathlib import Path

import yaml

CONFIGURATIONS = ("mkdocs.yml", "mkdocs.yaml")
FRONT_PAGES = ("index.md", "README.md")  # MkDocs makes a folder's index.html from either


def is_in_a_site(folder: Path) -> bool:
    folder = folder.resolve()
    found = (parent / name for parent in folder.parents for name in CONFIGURATIONS)
    return any((sources := _sources(path)) and folder.is_relative_to(sources) for path in found)


def _sources(configuration: Path) -> Path | None:
    try:
        # This loader makes only text, lists and mappings, whatever tags a site uses.
        keys = yaml.load(configuration.read_bytes(), yaml.BaseLoader)
        return (configuration.parent / str(keys.get("docs_dir", "docs"))).resolve()
    except (OSError, yaml.YAMLError, AttributeError):
        return None
