# Once a week, updates the pinned versions that are out of date, and keeps one pull request open with the edits.
#
# Copy it to .github/workflows/. docs/outdated.md says how to give it a role and a token.
name: Outdated

on:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:

permissions: {}

env:
  EKSMITH_CONFIG: platform.yaml # or a folder of files
  BRANCH: eksmith-outdated # rewritten on every run, so commit nothing to it

concurrency:
  group: outdated

defaults:
  run:
    shell: bash

jobs:
  outdated:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
      pull-requests: write
      id-token: write # to sign in to AWS
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install eksmith
        env:
          PIPENV_VENV_IN_PROJECT: "1"
        run: |
          python -m pip install --quiet pipenv==2026.14.2
          pipenv install
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - uses: aws-actions/configure-aws-credentials@v6
        if: vars.OUTDATED_ROLE != ''
        with:
          role-to-assume: ${{ vars.OUTDATED_ROLE }}
          aws-region: ${{ vars.OUTDATED_REGION || 'us-east-1' }}
      - name: Update the pinned versions
        id: pins
        env:
          # Empty, so that eksmith ignores the file's aws.profile and aws.assume_role, and uses OUTDATED_ROLE.
          EKSMITH_AWS_PROFILE: ""
          EKSMITH_ASSUME_ROLE: ""
        run: |
          status=0
          report=$(eksmith outdated --write) || status=$?
          if [ "$status" != 0 ] && [ "$status" != 3 ]; then exit "$status"; fi
          printf '%s\n' '```text' "$report" '```' | tee "$RUNNER_TEMP/outdated.md" >> "$GITHUB_STEP_SUMMARY"
          # Status 3 doesn't always mean an edit: --write never changes the Kubernetes version, for example.
          if [ "$status" = 3 ] && ! git diff --quiet; then echo "moved=true" >> "$GITHUB_OUTPUT"; fi
      - name: Open the pull request
        if: steps.pins.outputs.moved == 'true'
        env:
          GH_TOKEN: ${{ secrets.OUTDATED_TOKEN || github.token }}
        run: |
          title="Update the pinned versions"
          git switch --force-create "$BRANCH"
          git -c user.name="github-actions[bot]" \
            -c user.email="41898282+github-actions[bot]@users.noreply.github.com" commit --all --message "$title"
          gh auth setup-git
          git push --force origin "$BRANCH"
          open=$(gh pr list --head "$BRANCH" --json number --jq '.[0].number // empty')
          if [ -n "$open" ]; then
            gh pr edit "$open" --body-file "$RUNNER_TEMP/outdated.md"
          else
            gh pr create --head "$BRANCH" --title "$title" --body-file "$RUNNER_TEMP/outdated.md"
          fi
