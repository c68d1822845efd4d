"""NumPy's formats: one array, or an archive of them. Pickled objects are never opened."""

import zipfile
from typing import Any

import numpy as np

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formatting import listed, quoted
from reportgen.loader.errors import NotResults
from reportgen.loader.formats.files import File
from reportgen.loader.formats.frames import cells_of, table_of_arrays
from reportgen.loader.formats.label_scores import with_label_scores
from reportgen.loader.tables.class_lists import names_a_class_list, with_class_lists
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import has_a_use, names_training_data, parse
from reportgen.loader.tables.table import Table
from reportgen.options import Options

UNPICKLED = "Save words as np.asarray(labels, dtype=str)."


def read(file: File, options: Options) -> Table:
    try:
        loaded = np.load(file.path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return _of_array(file, loaded, options)
        with loaded, zipfile.ZipFile(file.path) as archive:
            file.check_size(sum(member.file_size for member in archive.infolist()), limits.ARRAY_BYTES)
            arrays = {name: _member(file, loaded, name) for name in loaded.files}
    except InputError:
        raise
    except Exception as error:  # NumPy parses the header as Python, and passes on whatever that raises
        if _is_about_pickles(error):
            text = f"{file.name} is damaged or holds pickled objects, which reportgen never opens."
            raise (NotResults if names_a_class_list(file.path.stem) else InputError)(text, UNPICKLED) from None
        raise file.damaged(error) from None
    return _of_archive(file, with_label_scores(arrays, options.multilabel))


def _of_array(file: File, array: Any, options: Options) -> Table:
    if array.dtype.names:
        return table_of_arrays(file.name, {name: array[name] for name in array.dtype.names})
    cells = cells_of(with_label_scores({"": array}, options.multilabel)[""], file.name)
    return Table(file.name, [Column("column 1", cells)], has_header=False)


def _member(file: File, archive: Any, name: str) -> Any:
    """A pickled array that the figures cannot depend on is left unopened, as one without rows."""
    try:
        return np.asarray(archive[name])
    except ValueError as error:
        if not _is_about_pickles(error):
            raise
        if has_a_use(name) or names_a_class_list(name):
            text = f"{file.name}: {quoted(name)} holds pickled objects, which reportgen never opens."
            raise InputError(text, UNPICKLED) from None
        return np.zeros(())


def _is_about_pickles(error: Exception) -> bool:
    return "pickle" in str(error) or "Python objects" in str(error)


def _of_archive(file: File, arrays: dict[str, Any]) -> Table:
    """The columns are as long as the outputs: an archive may hold the training data too."""
    sized = {name: len(array) for name, array in arrays.items() if array.ndim in (1, 2)}
    tested = {name: size for name, size in sized.items() if not names_training_data(name)}
    outputs = [size for name, size in tested.items() if parse(name).role in ("prediction", "score")]
    sized = tested if outputs else sized
    length = max(outputs or sized.values(), default=0)
    rows = {name: arrays[name] for name, size in sized.items() if size == length}
    lists = {name: array.tolist() for name, array in arrays.items() if _lists_classes(name, array, length)}
    truths = [name for name in sized if parse(name).role == "truth" and name not in lists]
    if outputs and truths and rows.keys().isdisjoint(truths):
        raise InputError(f"{file.name}: {quoted(truths[0])} has {sized[truths[0]]:,} rows, and the outputs {length:,}.")
    table = with_class_lists(table_of_arrays(file.name, rows), lists)
    if left_out := [name for name in arrays if name not in rows and name not in lists]:
        table.remarks.append(f"arrays left out, as no columns of the test rows: {listed(left_out)}")
    return table


def _lists_classes(name: str, array: Any, rows: int) -> bool:
    return names_a_class_list(name) and array.ndim == 1 and len(array) < min(rows, limits.CLASSES + 1)
