from reviewhub.models import AuditEntry, Team


def test_a_team_is_made_renamed_staffed_and_deleted_on_the_record(admin, reviewer, lead):
    address = admin.client.post("/settings/teams/", {"name": "Shop"})["Location"]
    admin.client.post(address, {"name": "Shop", "members": [reviewer.user.pk]})
    admin.client.post(address, {"name": "Payments", "members": [lead.user.pk]})
    assert list(Team.objects.get(name="Payments").members.all()) == [lead.user]

    admin.client.post(f"{address}delete/")

    assert not Team.objects.exists()
    assert [
        each.summary for each in AuditEntry.objects.filter(actor=admin.user).order_by("pk")
    ] == [
        "made the team Shop",
        "changed the team Shop: added reviewer",
        "changed the team Shop: renamed it to Payments; added lead; removed reviewer",
        "deleted the team Payments",
    ]


def test_a_taken_name_is_refused_with_the_ticks_kept(admin, reviewer):
    Team.objects.create(name="Payments")
    team = Team.objects.create(name="Shop")

    typed = {"name": "payments", "members": [reviewer.user.pk]}
    reply = admin.client.post(f"/settings/teams/{team.pk}/", typed)

    assert reply.status_code == 422
    assert "already a team named payments" in reply.text
    assert reply.text.partition("</main>")[0].count(" checked") == 1
    assert not team.members.exists()
