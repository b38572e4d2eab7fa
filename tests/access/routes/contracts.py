from reviewhub.evidence.actions import contract_files, contracts
from reviewhub.evidence.queries import contract_signing
from tests.access.table import LEADS, PEOPLE, Route

REGISTER = "/contracts/repositories/{repository_id}"
CONTRACT = "/contracts/{contract_id}"
TERMS = {
    "name": "Keys rotate",
    "requirement": "An old key never works.",
    "kind": "property",
    "guards": "vault/",
    "file": "README.md",
    "tests": "test_rotation",
}
SIGNATURE = {"blob": "{contract_blob}", "wording": "{contract_wording}"}

ROUTES = [
    Route("GET /contracts/", PEOPLE),
    Route(f"GET {REGISTER}/", PEOPLE, inside=True),
    Route(f"POST {REGISTER}/critical-paths/", LEADS, {"patterns": "vault/"}, inside=True),
    Route(f"GET {REGISTER}/new/", PEOPLE, {"finding": "{finding_id}"}, inside=True),
    Route(f"POST {REGISTER}/new/", PEOPLE, TERMS, inside=True),
    Route(f"GET {CONTRACT}/", PEOPLE, inside=True),
    Route(f"GET {CONTRACT}/edit/", LEADS, inside=True),
    Route(f"POST {CONTRACT}/edit/", LEADS, TERMS, inside=True),
    Route(f"GET {CONTRACT}/sign/", PEOPLE, inside=True),
    Route(f"POST {CONTRACT}/sign/", PEOPLE, SIGNATURE, inside=True),
    Route(f"POST {CONTRACT}/retire/", LEADS, {"reason": "No longer so"}, inside=True),
]


def arrange(scene):
    signer = scene.finder.user
    terms = {**TERMS, "name": "Keys expire", "guards": ["vault/"], "tests": ["test_expiry"]}
    contract = contracts.draft(repository=scene.repository, actor=signer, **terms)
    contract_files.ask_for(contract=contract)
    scene.hub.work()
    blob = contract_signing.version_to_sign(contract).blob
    contracts.sign(contract=contract, signer=signer, blob=blob)
    scene.values |= {
        "contract_id": contract.pk,
        "contract_blob": blob,
        "contract_wording": contract_signing.wording_of(contract),
    }
