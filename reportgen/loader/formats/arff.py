"""ARFF, as Weka and OpenML write it."""

from reportgen.loader.formats.files import File
from reportgen.loader.formats.frames import table_of_arrays
from reportgen.loader.tables.table import Table
from reportgen.options import Options


def read(file: File, options: Options) -> Table:
    import arff

    try:
        content = arff.loads(file.text().decode())
    except (arff.ArffException, IndexError) as error:
        raise file.damaged(error) from None
    names = [name for name, _ in content["attributes"]]
    return table_of_arrays(file.name, {name: [row[i] for row in content["data"]] for i, name in enumerate(names)})
