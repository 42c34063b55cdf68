"""Block Kit as Slack reads it: what it refuses, and what a person sees."""

import html

_TEXT_LIMITS = {"section": 3000, "header": 150, "button": 75}
_MOST_ELEMENTS = {"actions": 25, "context": 10}
_MOST_OPTIONS = {"overflow": 5, "static_select": 100}


def walk(tree):
    if isinstance(tree, dict):
        yield tree
    for branch in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from walk(branch)


def visible(tree):
    lines = []
    for node in walk(tree):
        if node.get("type") in ("mrkdwn", "plain_text"):
            lines.append(html.unescape(node["text"]))
        elif node.get("type") == "rich_text_section":
            lines.append("".join(map(_spelled, node["elements"])))
    return "\n".join(lines)


def _spelled(element):
    if element["type"] == "emoji":
        return f":{element['name']}:"
    return element.get("text") or element.get("url") or f"<@{element.get('user_id')}>"


def faults(surface):
    """Each of Slack's limits that a message or a view breaks."""
    blocks = surface.get("blocks") or []
    checks = {
        "too many blocks": len(blocks) > (100 if "type" in surface else 50),
        "text too long": len(surface.get("text", "")) > 4000,
        "modal title too long": len(surface.get("title", {}).get("text", "")) > 24,
        "metadata too long": len(surface.get("private_metadata", "")) > 3000,
        "block_id repeated": _repeats(block["block_id"] for block in blocks if "block_id" in block),
        "action_id repeated": any(_repeats(n["action_id"] for n in walk(b) if "action_id" in n) for b in blocks),
    }
    found = [name for name, broken in checks.items() if broken]
    for node in walk(blocks):
        kind = node.get("type")
        options = node.get("options", [])
        checks = {
            "is empty": kind in ("mrkdwn", "plain_text", "text") and not node["text"],
            "has no elements": "elements" in node and not node["elements"],
            "text too long": kind in _TEXT_LIMITS and len(node["text"]["text"]) > _TEXT_LIMITS[kind],
            "has too many elements": len(node.get("elements", [])) > _MOST_ELEMENTS.get(kind, 10_000),
            "value too long": kind == "button" and len(node.get("value", "")) > 2000,
            "has too many options": len(options) > _MOST_OPTIONS.get(kind, 0),
            "option too long": any(max(len(each["value"]), len(each["text"]["text"])) > 75 for each in options),
            "lets Slack find mentions": kind == "mrkdwn" and not node.get("verbatim"),
        }
        found += [f"{kind} {name}" for name, broken in checks.items() if broken]
    return found


def _repeats(values):
    values = list(values)
    return len(values) != len(set(values))
