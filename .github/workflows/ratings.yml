# Keeps the report on GitHub Pages, with no server. docs/reference/pages.md says how to turn it on.
name: Ratings

on:
  schedule:
    - cron: "23 */3 * * *"
  workflow_dispatch:

# One run at a time, since each goes on from the database that the last one saved.
concurrency: ratings

permissions: {}

jobs:
  update:
    if: vars.PUBLISH_RATINGS == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 350
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    env:
      SEEDRANK_HOME: /tmp/seedrank/home
      SEEDRANK_CACHE: /tmp/seedrank/programs
      # Compiled programs are cached, and the next run may get another kind of processor.
      SEEDRANK_STAN_CPU: portable
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      # Postgres, CmdStan and compiled models. Anyone can read a cache, so no data goes in it.
      - uses: actions/cache@v5
        with:
          path: ${{ env.SEEDRANK_CACHE }}
          key: programs-${{ hashFiles('stan/**', 'app/seedrank/core/processes/**', 'app/seedrank/db/embedded.py') }}
      - name: Install
        run: |
          pip install --quiet --require-hashes -r requirements.txt
          pip install --quiet --no-deps .
          seedrank setup
      - name: Restore the database
        run: scripts/pages.sh restore
        env:
          GH_TOKEN: ${{ github.token }}
          DATABASE_PASSPHRASE: ${{ secrets.DATABASE_PASSPHRASE }}
      - name: Sync and refit
        id: update
        run: scripts/pages.sh update
        # Each of these is optional. A second secret sheet needs a line of its own here.
        env:
          SEEDRANK_SHEET_URL: ${{ secrets.SEEDRANK_SHEET_URL }}
          SEEDRANK_WEBHOOK_URL: ${{ secrets.SEEDRANK_WEBHOOK_URL }}
          SEEDRANK_RESULTS_WEBHOOK_URL: ${{ secrets.SEEDRANK_RESULTS_WEBHOOK_URL }}
          SEEDRANK_PUBLIC_URL: ${{ vars.SEEDRANK_PUBLIC_URL }}
        # What was fetched is kept, and the last good ratings are published with their age.
        continue-on-error: true
      - name: Save the database
        run: scripts/pages.sh save
        env:
          GH_TOKEN: ${{ github.token }}
          DATABASE_PASSPHRASE: ${{ secrets.DATABASE_PASSPHRASE }}
      - name: Write the report
        run: seedrank report --out site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - id: pages
        uses: actions/deploy-pages@v5
      - name: Fail if the update did
        if: steps.update.outcome == 'failure'
        run: exit 1

  # GitHub stops a public repository's schedule after 60 days without a commit. Enabling it starts the count again.
  keep-scheduled:
    if: vars.PUBLISH_RATINGS == 'true' && github.event_name == 'schedule'
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      actions: write
    steps:
      - run: gh workflow enable ratings.yml --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
