"""A few added lines of the sample's pulls, for the rules that read them. They are never run."""

from reviewhub.core.domain.changed_lines import ChangedLine, ChangedLines

# By path, with the number of the first line.
_EXCERPTS = {
    "src/checkout.py": (
        41,
        """if line.quantity >= BULK_QUANTITY:
    discount += line.amount * BULK_PERCENT // 100""",
    ),
    "src/refunds.py": (
        18,
        """@app.post("/order/refund")
def refund(order, line):
    line.is_refunded = True
    order.total -= line.product.price""",
    ),
    "src/payments.py": (
        7,
        """try:
    charge(card)
except Exception:
    return None""",
    ),
    "src/stock.py": (
        12,
        """for row in csv.DictReader(file):
    cursor.execute("UPDATE stock SET count = count + ? WHERE sku = ?", (row["n"], row["sku"]))""",
    ),
    "templates/gifts.html": (3, '<label for="note">Gift note</label>'),
    "templates/shipping.html": (18, "<button>Update</button>"),
    "src/prices.py": (9, 'parser.add_argument("--dry-run", action="store_true")'),
}

_FIXES = {
    "src/checkout.py": (">=", ">"),
    "src/refunds.py": ("line.product.price", "line.product.price * line.quantity"),
    "src/payments.py": ("Exception:\n    return None", "Declined as why:\n    return explain(why)"),
}


def lines_of(path: str, *, is_fixed: bool = False) -> ChangedLines | None:
    if path not in _EXCERPTS:
        return None
    first, code = _EXCERPTS[path]
    if is_fixed and path in _FIXES:
        code = code.replace(*_FIXES[path])
    return tuple(ChangedLine(True, *each) for each in enumerate(code.split("\n"), start=first))
