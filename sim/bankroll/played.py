"""Sessions as they were played, and as they are saved."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .. import quantities
from ..engine.cpu.session_kernel import SESSION, Departure
from ..engine.records import Array
from ..results.archive import Archive, write_archive
from ..results.run import MAX_SEED, Conditions, current_versions
from ..results.stored import read_provenance
from ..strategy.tactics import Tactics
from ..writing import PathLike
from .terms import MAX_SESSIONS, Terms

PATHS_KEPT = 20_000


@dataclass(frozen=True, eq=False)
class Played:
    conditions: Conditions
    strategy: dict[str, Any]  # its content
    terms: Terms
    seed: int
    sessions: Array  # of SESSION
    paths: Array  # [one of the first sessions, mark]
    seconds: float
    interrupted: bool
    versions: dict[str, str] = field(default_factory=current_versions)
    tactics: Tactics = field(default_factory=Tactics)

    def save(self, path: PathLike) -> None:
        manifest = {
            "kind": "sessions",
            "conditions": self.conditions.keywords(),
            "penetration_assumed": self.conditions.rules.penetration_assumed,
            "strategy": self.strategy,
            "terms": self.terms.keywords(),
            "tactics": self.tactics.keywords(),
            "seed": self.seed,
            "sessions": len(self.sessions),
            "paths": len(self.paths),
            "seconds": self.seconds,
            "interrupted": self.interrupted,
            "versions": self.versions,
        }
        columns = {name: self.sessions[name] for name in SESSION.names or ()}
        write_archive(path, manifest, columns | {"paths": self.paths})

    @classmethod
    def read(cls, archive: Archive) -> "Played":
        entry = archive.manifest
        provenance = read_provenance(entry)
        seats = provenance["conditions"].spots + provenance["conditions"].other_players
        terms = Terms.checked(**entry["terms"], seats=seats)
        sessions = np.zeros(
            quantities.whole("sessions", entry["sessions"], 1, MAX_SESSIONS), SESSION
        )
        names = set(SESSION.names or ())
        if "tactics" not in entry:  # as in format 1
            names, sessions["rounds_bet"] = names - {"delay", "rounds_bet"}, np.nan
        for name in sorted(names):
            sessions[name] = archive.array(name, sessions.shape, SESSION[name].str)
        shape = quantities.whole("paths", entry["paths"], 1, len(sessions)), len(terms.marks)
        if not np.isin(sessions["ending"], list(Departure)).all() or sessions["rounds"].min() < 1:
            raise ValueError("its sessions are impossible")
        return cls(
            terms=terms,
            seed=quantities.whole("seed", entry["seed"], 0, MAX_SEED),
            sessions=sessions,
            paths=archive.array("paths", shape, "<f4"),
            **provenance,
        )
