"""Statements that every request runs, handed straight to the driver.

SQLAlchemy still writes the SQL and converts the values, but its general machinery takes three times
as long as such a statement does.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Dialect, Insert, Select


class Prepared:
    def __init__(self, statement: Select[Any] | Insert, names: Sequence[str], dialect: Dialect):
        compiled = statement.compile(dialect=dialect, column_keys=names)
        self._sql, self._order = str(compiled), compiled.positiontup
        types = {name: compiled.binds[name].type.dialect_impl(dialect) for name in names}
        self._converters = {name: kind.bind_processor(dialect) for name, kind in types.items()}

    def run(self, driver: Any, values: Mapping[str, Any]) -> list[tuple[Any, ...]]:
        """The rows as the driver gives them."""
        named = {
            name: convert(values[name]) if convert else values[name]
            for name, convert in self._converters.items()
        }
        given = [named[name] for name in self._order] if self._order else named
        rows: list[tuple[Any, ...]] = driver.execute(self._sql, given).fetchall()
        return rows
