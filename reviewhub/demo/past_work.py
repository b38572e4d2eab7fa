"""What the sample team's past pulls were about."""

from dataclasses import dataclass
from random import Random

from reviewhub.demo.events import Proposal
from reviewhub.demo.team import SampleProject
from reviewhub.reviews.domain.findings import FindingKind

SHOP, WAREHOUSE, TOOLS = SampleProject
# An empty name is a person. What goes wrong is drawn without regard to the agent.
_AUTHORS = {"claude": 33, "copilot": 25, "codex": 18, "cursor": 12, "": 12}


@dataclass(frozen=True, slots=True)
class SampleTopic:
    project: SampleProject
    name: str
    module: str
    # What a reviewer finds, when there is something to find.
    flaw: str
    kind: FindingKind


TOPICS = (
    SampleTopic(
        SHOP,
        "the basket",
        "basket",
        "Removing the last item keeps its price",
        FindingKind.EDGE_CASE,
    ),
    SampleTopic(
        SHOP, "vouchers", "vouchers", "An expired voucher is still accepted", FindingKind.INTENT
    ),
    SampleTopic(
        SHOP, "checkout", "checkout", "Going back empties the address form", FindingKind.FEEL
    ),
    SampleTopic(
        SHOP, "invoices", "invoices", "Tax is added twice on the PDF", FindingKind.INTEGRATION
    ),
    SampleTopic(SHOP, "sign-in", "login", "Signing in loses the basket", FindingKind.INTEGRATION),
    SampleTopic(
        SHOP, "wish lists", "wishes", "A private list opens for anyone", FindingKind.INTENT
    ),
    SampleTopic(
        SHOP, "order history", "orders", "The oldest order is listed first", FindingKind.INTENT
    ),
    SampleTopic(
        SHOP, "product pages", "products", "The price is hidden on a phone", FindingKind.FEEL
    ),
    SampleTopic(
        WAREHOUSE, "stock counts", "stock", "Stock can go below zero", FindingKind.EDGE_CASE
    ),
    SampleTopic(
        WAREHOUSE, "picking lists", "picking", "Cancelled orders are listed", FindingKind.INTENT
    ),
    SampleTopic(
        WAREHOUSE, "parcel labels", "labels", "Long street names are cut off", FindingKind.EDGE_CASE
    ),
    SampleTopic(
        WAREHOUSE, "returns", "returns", "A return is restocked twice", FindingKind.INTEGRATION
    ),
    SampleTopic(
        TOOLS, "the price import", "prices", "A decimal comma drops the row", FindingKind.EDGE_CASE
    ),
    SampleTopic(
        TOOLS,
        "the sales export",
        "sales",
        "The month's last day is left out",
        FindingKind.EDGE_CASE,
    ),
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


def propose(random: Random, topic: SampleTopic) -> Proposal:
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
