# Tests each push, and builds the image and runs the demo in it. A tag such as v0.2.0 also publishes the image.
name: CI

on:
  push:
    branches: ["**"]
    tags: ["v*"]
  pull_request:

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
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
          cache-dependency-path: requirements*.txt
      - uses: actions/cache@v5
        with:
          path: ${{ env.SEEDRANK_CACHE }}
          key: test-programs-${{ hashFiles('stan/**', 'app/seedrank/core/processes/**', 'app/seedrank/db/embedded.py') }}
      - run: .ci/run

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build the image
        run: docker build --tag seedrank .
      - name: Run the demo in it, with no network
        run: docker run --rm --init --network none --cap-drop ALL seedrank demo
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$(docker run --rm seedrank --version)" = "seedrank ${GITHUB_REF_NAME#v}"
      - if: github.ref_type == 'tag'
        run: docker save --output image.tar seedrank
      - if: github.ref_type == 'tag'
        uses: actions/upload-artifact@v6
        with:
          name: image
          path: image.tar
          retention-days: 1

  # This job alone may write packages, and it runs none of the repository's code.
  publish:
    if: github.ref_type == 'tag'
    needs: [test, image]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      packages: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: image
      - name: Publish the image that ran the demo
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker load --input image.tar
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          for tag in "${GITHUB_REF_NAME#v}" latest; do
            docker tag seedrank "ghcr.io/${GITHUB_REPOSITORY,,}:$tag"
            docker push "ghcr.io/${GITHUB_REPOSITORY,,}:$tag"
          done
