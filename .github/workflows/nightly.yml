name: Nightly on the rig
on:
  schedule:
    - cron: "0 1 * * *"
  workflow_dispatch:
permissions:
  contents: read
concurrency: rig

jobs:
  rig:
    if: vars.HEDGEHOG_RIGS != ''
    runs-on: [self-hosted, hedgehog-rig]
    timeout-minutes: 480
    env:
      RIGS: ${{ vars.HEDGEHOG_RIGS }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: exec ./hh --no-install hil run --rigs "$RIGS"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: night
          path: out/hil
