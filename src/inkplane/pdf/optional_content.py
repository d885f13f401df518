"""Which of a PDF's layers show when it is opened."""

from typing import Any

from pikepdf import Array, Dictionary

from inkplane.pdf.objects import dictionary_of, entries_of


class OptionalContent:
    """True if the file has any layers."""

    def __init__(self, catalog: Any) -> None:
        self._exists = "/OCProperties" in catalog
        usual = dictionary_of(dictionary_of(catalog.get("/OCProperties")).get("/D"))
        self._base = usual.get("/BaseState") != "/OFF"
        self._states = {group.objgen: key == "/ON" for key in ("/ON", "/OFF") for group in _groups(usual.get(key))}
        for rule in map(dictionary_of, entries_of(usual.get("/AS"))):  # such as a watermark that is only printed
            for group in _groups(rule.get("/OCGs")) if rule.get("/Event") == "/View" else ():
                if state := dictionary_of(dictionary_of(group.get("/Usage")).get("/View")).get("/ViewState", False):
                    self._states[group.objgen] = state == "/ON"

    def __bool__(self) -> bool:
        return self._exists

    def shows(self, layer: Any) -> bool:
        """Does what belongs to this layer, or to this combination of layers, show? What belongs to none does."""
        if isinstance(layer, Array) and len(layer) > 1:
            states = [self.shows(each) for each in entries_of(layer)[1:]]
            return not states[0] if layer[0] == "/Not" else all(states) if layer[0] == "/And" else any(states)
        if not (self._exists and isinstance(layer, Dictionary)):
            return True
        if layer.get("/Type") != "/OCMD":
            return self._states.get(layer.objgen, self._base)
        if "/VE" in layer:
            return self.shows(layer["/VE"])
        states, policy = [self.shows(each) for each in _groups(layer.get("/OCGs"))], str(layer.get("/P", "/AnyOn"))
        matches = [state == policy.endswith("On") for state in states]
        return not states or (all(matches) if policy.startswith("/All") else any(matches))


def _groups(value: Any) -> list[Any]:
    return [each for each in entries_of(value) or [value] if isinstance(each, Dictionary)]
