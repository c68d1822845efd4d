"""A stored report must not stand for results that have changed since it was made."""

from reportgen.errors import InputError
from reportgen.site.keys import file_hash
from reportgen.site.runs import Run
from reportgen.store import read_sources


def check_is_current(run: Run) -> None:
    """Each file in the run that the report names must be one that the report was made from."""
    if run.stored is None or not run.path.is_dir():
        return
    sources = [source for source in read_sources(run.stored) if source.sha256]
    hashes = {source.sha256 for source in sources}
    # A source's name starts with its folder's, if a folder was given: that is the run's own, or one inside it.
    names = {name for source in sources for name in (source.name, source.name.partition("/")[2])}
    for file in sorted(run.path / name for name in names if name and ".." not in name.split("/") and name[0] != "/"):
        if file.is_file() and file_hash(file).hex() not in hashes:
            raise InputError(
                f"{file} has changed since {run.stored} was made.", "Build that report again, or delete it."
            )
