"""What tables call their columns and values. To read another tool's table, add its words here."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from todo_mcp.text import fold

HEADER_WITHIN = 30  # rows
_LONGEST_NAME = 60


def plain(text: str) -> str:
    """One spelling for a column's name or a value: "Due_Date:" is "duedate"."""
    return _plain(text) if len(text) <= _LONGEST_NAME else text


@lru_cache(maxsize=4096)
def _plain(text: str) -> str:
    return re.sub(r"\(.*\)|[^\w%-]|_|(?<=\w)-", "", fold(text)) or text.strip("\ufe0f")


def _meanings(**words: str) -> dict[str, str]:
    return {plain(word.strip()): meaning for meaning, listed in words.items() for word in listed.split(",")}


# Where a table has several columns for one thing, the earlier name here wins, and the others go to the note.
ROLES = _meanings(
    title="title, task name, task title, task, todo, action item, subject, summary, item name, item, name, tasks,"
    "todos, action, what, activity, chore, titel, aufgabe, betreff, titre, tâche, objet, título, tarea, asunto,"
    "tarefa, assunto, titolo, attività, oggetto, taak, onderwerp, задача, тема, название, 件名, タスク, 任务",
    description="description, task description, content, text, details, notes, note, body, comments, comment, remarks,"
    "beschreibung, notizen, notiz, remarques, descripción, notas, descrição, descrizione, notities, заметки, メモ",
    due="due date, due, due on, due at, due by, date due, date, deadline, target date, end date, by when, when,"
    "fällig am, fällig, fälligkeit, fälligkeitsdatum, frist, datum, échéance, date d'échéance, fecha de vencimiento,"
    "vencimiento, fecha límite, fecha, prazo, scadenza, vervaldatum, einddatum, срок, 期限, 截止日期",
    due_time="due time, time, uhrzeit, heure, hora",
    priority="priority, prio, importance, urgency, priorität, priorité, prioridad, prioridade, priorità, prioriteit,"
    "приоритет, 優先度",
    status="status, state, progress, statut, état, estado, stato, статус",
    done="done, completed, complete, is completed, is done, finished, checked, ✓, ✔, erledigt, terminé, fait, hecho",
    percent="% complete, percent complete, % done, % erledigt, % achevé, % completado",
    completed_at="completed at, completed time, date completed, completed date, completed on, completion date,"
    "done date, erledigt am",
    created_at="created at, created time, created, created on, created date, date created, date added, erstellt am",
    tags="tags, tag, labels, label, categories, category, projects, kategorien, kategorie, catégories, categorías,"
    "etiquetas",
    group="project, project name, folder name, list name, list, section, section/column, column name, bucket name,"
    "projekt, projet, proyecto",
    repeat="repeat, repeats, recurrence, recurring, rrule",
    reminder="reminder, remind at, reminder date, erinnerungsdatum",
    reminder_time="reminder time, erinnerungszeit",
    reminder_on="reminder on/off, erinnerung ein/aus",
    id="task id, id",
    parent="parent id, parent task, parent, parent item",
    link="source url, url, link",
    zone="timezone",
    all_day="is all day, all day",
)
YES = _meanings(yes="yes, y, true, 1, x, [x], ✓, ✔, ✅, ☑, checked, on, ja, wahr, ein, oui, vrai, sí, sim, да")
NO = _meanings(no="no, n, false, 0, [ ], ☐, unchecked, off, nein, falsch, aus, non, faux, falso, não, nee, нет")
BLANK = _meanings(blank="-, –, —, n/a, none, null, nan, #n/a, never")
STATUSES = _meanings(
    completed="completed, complete, done, finished, closed, resolved, erledigt, fertig, abgeschlossen, terminé,"
    "terminée, fait, completada, completado, hecho, concluída, completata, voltooid, готово, завершена, 完了",
    archived="archived, cancelled, canceled, abandoned, dropped, won't do, deleted",
    pending="pending, open, todo, new, not started, not done, incomplete, needs action, offen, nicht begonnen, à faire,"
    "non commencée, pendiente, no comenzada",
)
PRIORITIES = _meanings(
    high="high, highest, urgent, critical, important, h, a,"
    " p0, p1, 1, !!!, hoch, haute, élevée, alta, hoog, высокий, 高",
    medium="medium, normal, med, m, b, p2, 2, !!, mittel, moyenne, normale, media, normaal, средний, 中",
    low="low, lowest, minor, l, c, p3, p4, 3, 4, 5, niedrig, basse, faible, baja, baixa, bassa, laag, низкий, 低",
)


@dataclass(frozen=True)
class Dialect:
    """How one tool's table departs from anyone's."""

    name: str
    marks: str = ""  # the columns that give it away
    roles: Mapping[str, str] = field(default_factory=dict)  # "ignored" is for a tool's own bookkeeping
    priorities: Mapping[str, str] = field(default_factory=dict)
    statuses: Mapping[str, str] = field(default_factory=dict)
    tag_separators: str = "[,;\n]| (?=#)"


TODOIST = Dialect(
    "Todoist",
    "type content priority",
    _meanings(
        title="content",
        type="type",
        indent="indent",
        language="date lang, due date lang",
        ignored="author, deadline lang, is collapsed",
    ),
    _meanings(high="1", medium="2, 4", low="3"),  # 4 is what a task has if it was given none
)
TICKTICK = Dialect(
    "TickTick",
    "foldername listname title",
    _meanings(ignored="kind, is check list, order, is floating, column order, view mode, project kind"),
    _meanings(high="5", medium="0, 3", low="1"),
    _meanings(pending="0", completed="1, 2", archived="negative"),
)
OWN = Dialect(
    "todo-bot",
    "id version title remindat creator",
    _meanings(
        reminder="reminders, remind at",
        muted="muted",
        completions="completions",
        creator="creator",
        ignored="version, channel",
        snoozed="snoozed until",
    ),
    tag_separators=r"[,;\s]",
)
ASANA = Dialect("Asana", "taskid name sectioncolumn", _meanings(ignored="last modified"))
OUTLOOK = Dialect(
    "Outlook",
    "subject duedate reminderonoff",
    _meanings(ignored="private, sensitivity, schedule+ priority"),
    tag_separators=";",
)
_DIALECTS = (TODOIST, TICKTICK, OWN, ASANA, OUTLOOK, Dialect(""))


@dataclass(frozen=True)
class Header:
    row: int
    names: Sequence[str]
    dialect: Dialect
    columns: dict[str, list[int]]  # by role, the best first
    known: int
    title_is_guessed: bool


def find_header(rows: Sequence[Sequence[str]]) -> Header | None:
    """The early row that names the most columns, as a title or a legend may stand above it."""
    headers = filter(None, (_header(at, row) for at, row in enumerate(rows[:HEADER_WITHIN])))
    return max(headers, key=lambda each: (each.known, sum(map(bool, each.names))), default=None)


def _header(row: int, names: Sequence[str]) -> Header | None:
    spelled = [plain(name.strip()) for name in names]
    dialect = next(each for each in _DIALECTS if set(each.marks.split()) <= set(spelled))
    roles = dict(dialect.roles) | {name: role for name, role in ROLES.items() if name not in dialect.roles}
    columns = _by_role(spelled, roles)
    known, is_guessed = len(columns), "title" not in columns
    if is_guessed:
        unknown = [at for at, name in enumerate(spelled) if name not in roles and _is_a_word(name)]
        titles = columns.get("description") or unknown
        if not (titles and _is_surely_a_header(row, columns)):
            return None
        columns["title"] = [titles.pop(0)]
    del columns["title"][1:]
    return Header(row, names, dialect, columns, known, is_guessed)


def _by_role(names: Sequence[str], roles: dict[str, str]) -> dict[str, list[int]]:
    """Each role's columns, the best named first."""
    order = {name: rank for rank, name in enumerate(roles)}
    columns: dict[str, list[int]] = {}
    for _, at in sorted((order[name], at) for at, name in enumerate(names) if name in roles):
        columns.setdefault(roles[names[at]], []).append(at)
    return columns


def _is_a_word(name: str) -> bool:
    return name[:1].isalpha() and len(name) > 2


def _is_surely_a_header(row: int, columns: dict[str, list[int]]) -> bool:
    """One known word, such as "done", could as well be a value in a table that has no header."""
    is_telling = not columns.keys().isdisjoint({"due", "priority", "status"})
    return len(columns) > 1 or is_telling or (row == 0 and "description" in columns)
