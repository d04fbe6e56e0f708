"""Reports what an Assistant's source holds. `@tokenward/compiler` defines the report and judges it."""

from collections.abc import Callable
from pathlib import Path

from .actions import describe_action, find_action
from .imports import check_imports
from .libraries import check_library_calls
from .loader import Loader
from .project import Project
from .report import Json
from .shape_table import ShapeTable
from .templates import find_templates
from .type_table import TypeTable, check_choices, keep_choice_order


def describe(root: str, progress: Callable[[str], None], format: int) -> dict[str, Json]:
    """Imports the Assistant and changes interpreter state: call it once, in a confined process."""
    project = Project(Path(root), format)
    sources = project.sources.values()

    # People review these texts, so they are read before any of the Assistant's code has run.
    templates = [template for source in sources for template in find_templates(project, source)]
    found = [action for source in sources if (action := find_action(project, source))]
    for source in sources:
        check_imports(project, source)
        check_choices(project, source)

    keep_choice_order()
    loader = Loader(project, progress)
    modules = [loader.load(action.source) for action in found]
    if (project.root / ".libraries").is_dir():
        check_library_calls(project)
    types = TypeTable(project) if format == 1 else ShapeTable(project)
    actions = []
    for action, module in zip(found, modules, strict=True):
        progress(action.source.file)
        actions.append(describe_action(project, action, module, types))
    return {"actions": actions, "types": types.nodes, "templates": templates, "findings": project.findings}
