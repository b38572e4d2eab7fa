"""Comments behave alike on real Gitea and on each fake."""

import httpx
import pytest


@pytest.mark.parametrize(
    ("name", "version"),
    [("forge", "v1"), pytest.param("gitea", "v1", marks=pytest.mark.slow), ("github", "v3")],
)
def test_comments_are_written_edited_and_deleted(request, name, version):
    driver = request.getfixturevalue(name)
    number = driver.open_pull()
    driver.delete_comment(driver.comment(number, "By mistake"))
    driver.edit_comment(driver.comment(number, "Building", author="sample-deployer"), "Ready")
    theirs = ("sample-deployer", "Ready")
    base_url = f"{driver.web_url}/api/{version}/repos/{driver.path}/issues"
    headers = {"Authorization": f"Bearer {driver.token}"}

    with httpx.Client(base_url=base_url, headers=headers, trust_env=False) as api:
        assert api.post(f"/{number}/comments", json={"body": ""}).status_code == 422
        made = api.post(f"/{number}/comments", json={"body": "Waiting"}).json()
        api.patch(f"/comments/{made['id']}", json={"body": "Done"})
        listed = [(c["user"]["login"], c["body"]) for c in api.get(f"/{number}/comments").json()]
        assert listed == driver.comments(number) == [theirs, (made["user"]["login"], "Done")]
        assert api.delete(f"/comments/{made['id']}").status_code == 204
        assert api.patch(f"/comments/{made['id']}", json={"body": "Again"}).status_code == 404

    assert driver.comments(number) == [theirs]
