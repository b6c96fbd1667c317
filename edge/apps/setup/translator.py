"""From a camera in the config to the page's draft, and from a draft to settings and the keys to write."""

from typing import NamedTuple

from edge.apps.setup.config_file import ConfigFile, own_name, strokes_name
from edge.apps.setup.draft import PLAIN_KEYS, Draft
from edge.apps.setup.pictures import Pictures
from edge.apps.setup.strokes import TableFit, TableInputs, fit_strokes
from edge.config.analysis import Analysis
from edge.config.colours import ColourTable
from edge.config.convert import convert
from edge.config.lens import Lens
from edge.config.table import as_typed
from edge.model.errors import LeafedgeError

FILE_KEYS = "lens", "network"


class Changes(NamedTuple):
    values: dict[str, object]
    """The keys to set in the camera's table. A value of None removes its key."""
    files: dict[str, bytes]
    """The files to write beside the config, by name."""
    strokes_file: str | None


class DraftTranslator:
    """It remembers each table and lens that a draft has named, so that undo can bring one back after a save
    has deleted its file.
    """

    def __init__(self, pictures: Pictures) -> None:
        self._pictures = pictures
        self._tables: dict[str, ColourTable] = {}
        self._own_lenses: dict[str, Lens] = {}
        self._offered: set[str] = set()

    def saved_draft(self, file: ConfigFile, camera: str) -> Draft:
        saved, teaching = file.settings(camera), self._saved_teaching(file, camera)
        if teaching.earlier:
            self._tables[teaching.earlier.fingerprint()] = teaching.earlier
        lens, network = (file.file_named(camera, key) for key in FILE_KEYS)
        self._offered.update(filter(None, [lens, network]))
        if saved.lens and lens == own_name(camera, saved.lens, ".lens"):
            self.add_lens(camera, saved.lens)
        settings = {key: as_typed(getattr(saved, key)) for key in PLAIN_KEYS}
        earlier = teaching.earlier.fingerprint() if teaching.earlier else None
        return Draft(settings, lens, network, earlier, teaching.strokes)

    def offer_files(self, file: ConfigFile) -> dict[str, list[str]]:
        """Return the lenses and networks that lie beside the config.

        A draft may name only those, so that a request cannot read any other file.
        """
        files = {key: file.files_beside(f".{key}") for key in FILE_KEYS}
        self._offered.update(*files.values())
        return files

    def add_lens(self, camera: str, lens: Lens) -> str:
        """Remember a new lens, and return its name.

        A draft can use that name, and the lens is saved under it with that draft.
        """
        self._own_lenses[name := own_name(camera, lens, ".lens")] = lens
        self._offered.add(name)
        return name

    def teaching(self, draft: Draft) -> TableInputs:
        if draft.earlier_table and draft.earlier_table not in self._tables:
            raise LeafedgeError("the earlier colour table is not known; reload the page")
        pictures = self._pictures.painted(stroke.picture for stroke in draft.strokes)
        return TableInputs(self._tables.get(draft.earlier_table or ""), draft.strokes, pictures)

    def settings(self, file: ConfigFile, camera: str, draft: Draft) -> tuple[Analysis, TableFit]:
        """Return the settings that the draft stands for, and its colour table's fit.

        The keys that the page does not edit come from the config.
        """
        values = file.settings(camera).measuring_keys() | {key: draft.settings.get(key) for key in PLAIN_KEYS}
        for name in filter(None, [draft.lens, draft.network]):
            if name not in self._offered:
                raise LeafedgeError(f"{name} does not lie beside the config")
        fit = self._table_fit(file, camera, draft)
        lens = self._own_lenses.get(draft.lens or "", draft.lens)
        values |= {"lens": lens, "network": draft.network, "colour_table": fit.table}
        given = {key: value for key, value in values.items() if value is not None}
        return convert(given, Analysis, file.folder), fit

    def changes(self, file: ConfigFile, camera: str, draft: Draft) -> Changes:
        saved, (settings, fit) = file.settings(camera), self.settings(file, camera, draft)
        if fit.problem:
            raise LeafedgeError(fit.problem)
        changed = [key for key in PLAIN_KEYS if getattr(settings, key) != getattr(saved, key)]
        values = {key: as_typed(getattr(settings, key) or None) for key in changed}
        for key in FILE_KEYS:
            if getattr(draft, key) != file.file_named(camera, key):
                values[key] = getattr(draft, key)
        files = {}
        if draft.lens and "lens" in values and draft.lens in self._own_lenses:
            files[draft.lens] = self._own_lenses[draft.lens].encode()
        if (table := settings.colour_table) != saved.colour_table:
            values["colour_table"] = None
            if table:
                values["colour_table"] = name = own_name(camera, table, ".colours")
                files[name] = table.encode()
        teaching = self.teaching(draft)
        # A table that came with no strokes needs no strokes file.
        strokes_file = strokes_name(camera, settings) if teaching != TableInputs(table) else None
        if strokes_file and TableInputs.read(file.folder / strokes_file) != teaching:
            files[strokes_file] = teaching.encode()
        return Changes(values, files, strokes_file)

    def _table_fit(self, file: ConfigFile, camera: str, draft: Draft) -> TableFit:
        """Return the draft's colour table.

        If its strokes are the saved ones, the saved table is used as it is, since another release might fit
        it differently.
        """
        saved_teaching, saved_table = self._saved_teaching(file, camera), file.settings(camera).colour_table
        teaching = self.teaching(draft)
        if draft.network:
            return TableFit(None)
        if saved_table and teaching == saved_teaching:
            return TableFit(saved_table)
        return fit_strokes(teaching)

    def _saved_teaching(self, file: ConfigFile, camera: str) -> TableInputs:
        saved = file.settings(camera)
        name = strokes_name(camera, saved)
        teaching = (TableInputs.read(file.folder / name) if name else None) or TableInputs(saved.colour_table)
        self._pictures.hold(teaching.pictures)
        return teaching
