from tests.core.visibility.conftest import no_user_git_settings, project, warnings  # noqa: F401
