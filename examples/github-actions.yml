# A runner keeps nothing, and raw may be your only copy of your history, so the home lives in a bucket.
# Its thinktab.toml lists the sources. THINKTAB_REQUIREMENT is "thinktab[s3] @ git+" and the repository's URL.
name: thinktab nightly
on:
  schedule:
    - cron: "15 2 * * *"
  workflow_dispatch:
concurrency: thinktab
jobs:
  run:
    runs-on: ubuntu-latest
    env:
      AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
      AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
      AWS_DEFAULT_REGION: ${{ vars.AWS_REGION }}
      THINKTAB_WEBHOOK_URL: ${{ secrets.THINKTAB_WEBHOOK_URL }}
      REQUIREMENT: ${{ vars.THINKTAB_REQUIREMENT }}
      STORE: ${{ vars.THINKTAB_HOME_URL }}
    steps:
      - run: pipx install "$REQUIREMENT"
      - id: fetch
        run: aws s3 sync "$STORE" home
      - run: thinktab run --home home
      # Also after a failed audit, so that what was loaded is kept.
      - if: ${{ !cancelled() && steps.fetch.outcome == 'success' }}
        run: aws s3 sync home "$STORE" --exclude "cache/*"
