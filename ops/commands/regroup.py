"""`regroup`: a group again, under today's rules."""

from functools import partial

from actors.planner.plans import blocks
from actors.window.shelving import reshelve
from actors.window.sightings import revise
from ops import runtime, terminal
from ops.commands.daemon import catch_up
from ops.errors import Problem
from ops.site import configured, opened
from ops.tree import Tree
from storage.groups import Groups
from storage.shelf import locked_shelf

RELEASES_AT_ONCE = 200


def regroup(group: str, first: int | None, last: int | None) -> None:
    """What is stored is read anew in place, so ids stay. Fetching the range again then adds what was dropped."""
    home, config = configured(provider=True, groups=True)
    runtime.prepare()
    with opened(home, config) as site:
        tree, groups = Tree(site, ("index", "probe")), Groups(site.database)
        state = next((state for state in groups.states([group]) if state.surveys), None)
        if not state or group not in {each.name for each in groups.progress()}:
            raise Problem(f"{group} is not being indexed: `newsreel status` lists the groups that are")
        after, done = -1, 0
        with terminal.Progress() as progress:
            while page := site.database.rows("shelf/of_group", group=group, after=after, limit=RELEASES_AT_ONCE):
                with locked_shelf(site.database) as shelf:
                    releases = shelf.load([row.id for row in page])
                    reshelve(releases, shelf, partial(revise, tree.desk.settings.rules))
                after, done = page[-1].id, done + len(page)
                progress.show(f"{done:,} releases read anew")
        newest = state.tail_next - 1
        span = max(state.floor if first is None else first, state.low), newest if last is None else min(last, newest)
        groups.add_history(group, blocks(*span, tree.plan_settings))
        catch_up(tree)
