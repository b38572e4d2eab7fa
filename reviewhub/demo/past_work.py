"""What the sample team's past pulls were about."""

from dataclasses import dataclass
from random import Random

from reviewhub.demo.happenings import Proposal
from reviewhub.demo.team import Project
from reviewhub.reviews.domain.findings import Kind

SHOP, WAREHOUSE, TOOLS = Project
# An empty name is a person. What goes wrong is drawn without regard to the agent.
_AUTHORS = {"claude": 33, "copilot": 25, "codex": 18, "cursor": 12, "": 12}


@dataclass(frozen=True, slots=True)
class Topic:
    project: Project
    name: str
    module: str
    # What a reviewer finds, when there is something to find.
    flaw: str
    kind: Kind


TOPICS = (
    Topic(SHOP, "the basket", "basket", "Removing the last item keeps its price", Kind.EDGE_CASE),
    Topic(SHOP, "vouchers", "vouchers", "An expired voucher is still accepted", Kind.INTENT),
    Topic(SHOP, "checkout", "checkout", "Going back empties the address form", Kind.FEEL),
    Topic(SHOP, "invoices", "invoices", "Tax is added twice on the PDF", Kind.INTEGRATION),
    Topic(SHOP, "sign-in", "login", "Signing in loses the basket", Kind.INTEGRATION),
    Topic(SHOP, "wish lists", "wishes", "A private list opens for anyone", Kind.INTENT),
    Topic(SHOP, "order history", "orders", "The oldest order is listed first", Kind.INTENT),
    Topic(SHOP, "product pages", "products", "The price is hidden on a phone", Kind.FEEL),
    Topic(WAREHOUSE, "stock counts", "stock", "Stock can go below zero", Kind.EDGE_CASE),
    Topic(WAREHOUSE, "picking lists", "picking", "Cancelled orders are listed", Kind.INTENT),
    Topic(WAREHOUSE, "parcel labels", "labels", "Long street names are cut off", Kind.EDGE_CASE),
    Topic(WAREHOUSE, "returns", "returns", "A return is restocked twice", Kind.INTEGRATION),
    Topic(TOOLS, "the price import", "prices", "A decimal comma drops the row", Kind.EDGE_CASE),
    Topic(TOOLS, "the sales export", "sales", "The month's last day is left out", Kind.EDGE_CASE),
)
_CHORES = (
    ("Document {}", "docs/{}.md"),
    ("Update the help for {}", "docs/help/{}.md"),
    ("Raise the time-out for {}", "config/{}.yaml"),
)
_TWEAKS = (
    "Handle empty values in {}",
    "Fix rounding in {}",
    "Speed up {}",
    "Validate input to {}",
    "Fix time zones in {}",
    "Reword the messages in {}",
)
_FEATURES = ("Rework {}", "Support several currencies in {}", "Add an audit trail to {}")


def propose(random: Random, topic: Topic) -> Proposal:
    size, module = random.random(), topic.module
    source, tests = f"src/{module}.py", f"tests/test_{module}.py"
    if size < 0.32:
        title, path = random.choice(_CHORES)
        files = {path.format(module): random.randint(1, 30)}
    elif size < 0.78:
        title = random.choice(_TWEAKS)
        files = {source: random.randint(6, 18), tests: random.randint(3, 12)}
    else:
        title = random.choice(_FEATURES)
        files = {source: random.randint(50, 160), tests: random.randint(30, 90)}
    title = title.format(topic.name)
    request = f"{title}. Support keeps hearing about this; nothing else should change."
    return Proposal(
        title=title,
        files=files,
        description=f"{title}, as requested. All tests pass.",
        ticket=request if random.random() < 0.3 else "",
        project=topic.project,
        agent=random.choices(list(_AUTHORS), list(_AUTHORS.values()))[0],
    )
