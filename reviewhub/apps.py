from django.apps import AppConfig


class ReviewHubConfig(AppConfig):
    name = "reviewhub"

    def ready(self) -> None:
        # It imports the models, which are not loaded until now.
        from reviewhub.system.jobs import wiring

        wiring.connect_hooks()
