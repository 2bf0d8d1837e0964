"""Parents: those that are given, and those that `parallel` and `not_parallel` call for."""

from collections import defaultdict
from dataclasses import dataclass, field

from layloom.constraints.needs import Fact, Reason
from layloom.document import CANVAS, Page, Relation


@dataclass
class Family:
    parents: dict[str, str] = field(default_factory=dict)
    reasons: dict[str, tuple[Reason, ...]] = field(default_factory=dict)  # Why each child has its parent.
    clashes: list[tuple[Reason, ...]] = field(default_factory=list)  # Sets that no choice of parents satisfies.

    def lineage(self, name: str) -> list[str]:
        """The element, its parent, and so on up."""
        line = [name]
        while line[-1] in self.parents:
            line.append(self.parents[line[-1]])
        return line

    def adopt(self, child: str, parent: str, reasons: tuple[Reason, ...]) -> None:
        line = self.lineage(parent)
        if child in line:
            self.clashes.append(reasons + tuple(r for name in line[: line.index(child)] for r in self.reasons[name]))
        else:
            self.parents[child], self.reasons[child] = parent, reasons


def find_family(page: Page) -> Family:
    """Siblings share the one parent that is given among them. An element with no `parent` may be given one."""
    family = Family()
    for element in page.elements:
        if element.parent:
            family.adopt(element.id, element.parent, (Fact("parent", element.id),))
    links: dict[str, list[tuple[str, Relation]]] = defaultdict(list)
    for relation in page.stated:
        if relation.kind == "parallel" and CANVAS in (relation.a, relation.b):
            family.clashes.append((relation,))
        elif relation.kind == "parallel":
            links[relation.a].append((relation.b, relation))
            links[relation.b].append((relation.a, relation))
    _spread(family, [name for name in links if name in family.parents], links)
    _part_cousins(family, page, links)
    return family


def _spread(family: Family, queue: list[str], links: dict[str, list[tuple[str, Relation]]]) -> None:
    """Hand parents on from sibling to sibling, breadth first so that each reason is short."""
    for name in queue:
        for sibling, relation in links.get(name, ()):
            reasons = (*family.reasons[name], relation)
            if sibling not in family.parents:
                family.adopt(sibling, family.parents[name], reasons)
                queue += [sibling] * (sibling in family.parents)
            elif family.parents[sibling] != family.parents[name]:
                family.clashes.append(reasons + family.reasons[sibling])


def _part_cousins(family: Family, page: Page, links: dict[str, list[tuple[str, Relation]]]) -> None:
    """An orphan named by `not_parallel` takes the innermost element that is stated to hold it and its siblings."""
    orphans = [name for r in page.stated if r.kind == "not_parallel" for name in (r.a, r.b) if name != CANVAS]
    if not orphans:
        return
    holders: dict[str, dict[str, Relation]] = defaultdict(dict)
    for relation in page.stated:
        outer, kind, inner = relation.forward()
        if kind == "contains" and outer != CANVAS:
            holders[inner][outer] = relation
    for name in dict.fromkeys(orphans):
        if name in family.parents:
            continue
        siblings = _siblings(name, links)
        shared = [
            outer
            for outer in holders[name]
            if all(outer in holders[sibling] for sibling in siblings) and siblings.isdisjoint(family.lineage(outer))
        ]
        if shared and siblings.isdisjoint(family.parents):
            parent = max(shared, key=lambda outer: len(holders[outer]))
            for sibling in sorted(siblings):
                family.adopt(sibling, parent, (holders[sibling][parent],))


def _siblings(name: str, links: dict[str, list[tuple[str, Relation]]]) -> set[str]:
    found, queue = {name}, [name]
    for member in queue:
        fresh = {sibling for sibling, _ in links.get(member, ())} - found
        found |= fresh
        queue += fresh
    return found
