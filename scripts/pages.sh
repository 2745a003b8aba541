#!/usr/bin/env bash
# The steps of .github/workflows/ratings.yml: restore, update or save. An organiser runs them too, to make a correction.
# The database is kept encrypted among the files of a release, since caches and artifacts expire. The release stays a
# draft, because a repository with immutable releases lets no file be added to a published one.
set -euo pipefail
shopt -s inherit_errexit 2>/dev/null || true

release=database
copies_kept=3
origin="${SEEDRANK_HOME:?must name a folder of its own}/restored-from"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "pages.sh: $1" >&2
  exit 1
}

need_passphrase() {
  local passphrase=${DATABASE_PASSPHRASE:-}
  # Whoever gets hold of the file can guess at leisure.
  [ "${#passphrase}" -ge 32 ] || fail "DATABASE_PASSPHRASE must have 32 characters or more. Try: openssl rand -hex 32"
}

crypt() {
  gpg --homedir "$scratch" --batch --quiet --no-autostart --no-symkey-cache --pinentry-mode loopback \
    --passphrase-fd 3 "$@" 3<<<"$DATABASE_PASSPHRASE"
}

# Oldest first. A failed request stops the script, and never passes for a first run.
copies() {
  local tags names
  tags=$(gh release list --limit 1000 --json tagName --jq '.[].tagName') || exit
  grep -qxF "$release" <<<"$tags" || return 0
  names=$(gh release view "$release" --json assets --jq '.assets[] | select(.state == "uploaded") | .name') || exit
  grep -x 'database-[0-9]*\.gpg' <<<"$names" | sort ||
    fail "The release '$release' holds no database. To start afresh, delete the release."
}

restore() {
  need_passphrase
  newest=$(copies | tail -n 1)
  if [ -n "$newest" ]; then
    gh release download "$release" --pattern "$newest" --dir "$scratch"
    crypt --output "$scratch/backup.zip" --decrypt "$scratch/$newest" ||
      fail "$newest cannot be decrypted with this DATABASE_PASSPHRASE."
    seedrank db restore --latest "$scratch/backup.zip"
  else
    echo "No database has been saved yet, so this is a first run."
  fi
  mkdir -p "$SEEDRANK_HOME"
  echo "$newest" >"$origin"
}

# A public repository's logs are public, and a message may quote a row of a sheet. The database keeps the failures.
quietly() {
  "$@" </dev/null >/dev/null 2>&1 || {
    echo "Failed: $*. Restore the database on your own machine and run it there, or run: seedrank status" >&2
    failed=1
  }
}

update() {
  failed=0
  # However the update ends, the webhook hears of any alarm. Whether the run fails is for the commands below to say.
  trap 'seedrank status --announce >/dev/null 2>&1 || true; rm -rf "$scratch"' EXIT
  [ -f "${SEEDRANK_CONFIG:-seedrank.toml}" ] ||
    echo "::warning::No seedrank.toml is committed, so this rates the leagues last stored, or else Map Rando."
  # A mistake in the file ends the update here. Its message quotes only the file, which is public already.
  seedrank leagues --json | python -c '
import json, sys
for each in json.loads(sys.stdin.read() or "[]"):
    print("League", each["league"] + ":", (each["preview"] or each)["rule"])'
  # A first crawl that is cut short is saved, and the next run goes on with it.
  quietly timeout 4h seedrank sync
  leagues=$(seedrank status --json | python -c \
    'import json, sys; print(*(each["league"] for each in json.load(sys.stdin)["leagues"] if each["served"]), sep="\n")') ||
    [ -n "$leagues" ]
  while IFS= read -r league; do
    quietly seedrank refit --league "$league"
  done <<<"$leagues"
  return "$failed"
}

save() {
  need_passphrase
  [ -f "$origin" ] || fail "Restore the database before saving it."
  earlier=$(copies)
  [ "$(tail -n 1 <<<"$earlier")" = "$(cat "$origin")" ] ||
    fail "Another copy was saved since this one was restored, so nothing was saved. Start again from a restore."
  number=$(tr -dc 0-9 <"$origin")
  name=$(printf 'database-%08d.gpg' $((10#${number:-0} + 1)))
  seedrank db backup "$scratch/backup.zip"
  crypt --symmetric --cipher-algo AES256 --s2k-count 65011712 --compress-algo none --output "$scratch/$name" "$scratch/backup.zip"
  if [ -n "$earlier" ]; then
    # Only an upload that broke off can have this name.
    gh release upload "$release" "$scratch/$name" --clobber
  else
    gh release create "$release" "$scratch/$name" --draft --title Database \
      --notes "The ratings' encrypted database. Leave this as a draft."
  fi
  echo "$name" >"$origin"
  for old in $(sort -r <<<"$earlier" | tail -n +"$copies_kept"); do
    gh release delete-asset "$release" "$old" --yes
  done
}

case "${1:-}" in
  restore) restore ;;
  update) update ;;
  save) save ;;
  *) fail "Give restore, update or save." ;;
esac
