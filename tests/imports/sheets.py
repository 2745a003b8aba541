"""A published sheet on loopback, and ways to see what was taken in from it."""

from pathlib import Path

from tests.sites import send

HEADER = "Which seed?,Date,Who,Time"
WEEKS = ["W1,2025-03-01,Ann,3600", "W1,2025-03-01,Bo,3700", "W2,2025-03-08,Ann,3500", "W2,2025-03-08,Cy,FF"]
RESULTS = (
    "SELECT split_part(race, '/', 3), name, seconds FROM dashboard.results WHERE race LIKE 'import/%' ORDER BY 1, 2"
)


class Published:
    def __init__(self):
        self.rows, self.requests, self.answer = WEEKS, [], None

    def reply(self, request):
        self.requests.append(request.path)
        if self.answer:
            return self.answer(request)
        return send(request, 200, "\n".join([HEADER, *self.rows]).encode())

    def configure(self, league="cup", keys="", sheet_keys="", path="s3cret"):
        columns = 'columns = {racer = "Who", race = "Which seed?"}'
        address = f'url = "{self.url}/{path}?output=csv"'
        Path("seedrank.toml").write_text(
            f"[leagues.{league}]\n{keys}\n[leagues.{league}.sheet]\n{address}\n{columns}\n{sheet_keys}"
        )


def results(install):
    return [tuple(row.values()) for row in install.rows(RESULTS)]
