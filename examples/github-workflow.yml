# Copy this into .github/workflows/. It expects proflint as a submodule at ./proflint.
name: performance
on:
  pull_request:
  push:
    branches: [main]
    paths-ignore: [perf/**]
concurrency: performance-${{ github.ref }}

jobs:
  proflint:
    runs-on: ubuntu-latest
    permissions:
      contents: write       # To commit the kept run.
      pull-requests: write  # To comment.
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      # Replace this with your own command, which must record a profile in profile/.
      - run: python train.py --steps 10 --profile profile/
      - uses: ./proflint
        with:
          profile: profile/
          baseline: perf/
          keep: ${{ github.event_name == 'push' }}
      - name: Commit the kept run
        if: github.event_name == 'push'
        run: |
          git config user.name proflint
          git config user.email proflint@users.noreply.github.com
          git add perf/
          git commit --message "Keep the run of $GITHUB_SHA"
          git pull --rebase --autostash
          git push
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: proflint
          path: |
            profile/
            proflint-reports/
