# Plans every environment that a pull request touches, and keeps one comment for each up to date.
#
# Each environment is planned with the IAM role in its `ci.plan_role`. If it has none, or the pull request is from
# a fork, it is planned offline: its configuration is compared with the base branch's.
name: Plan

on: pull_request

permissions: {}

env:
  # Your platforms: files, folders or patterns, with spaces between them, such as `envs/*/platform.yaml`.
  ENVIRONMENTS: platform.yaml
  PIPENV_VENV_IN_PROJECT: "1"

concurrency:
  group: plan-${{ github.event.pull_request.number }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  # These two jobs run the pull request's code, so they can write nothing to the repository.
  environments:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    outputs:
      touched: ${{ steps.find.outputs.touched }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2 # the merge commit, and the base that it merges into
          persist-credentials: false
      - uses: actions/setup-python@v6
        id: python
        with:
          python-version: "3.11"
      - uses: actions/cache@v5
        with:
          path: .venv
          key: eksmith-venv-${{ runner.arch }}-${{ steps.python.outputs.python-version }}-${{ hashFiles('Pipfile*') }}
      - name: Install eksmith
        run: |
          python -m pip install --quiet pipenv==2026.14.2
          pipenv install
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - name: Find
        id: find
        run: |
          read -ra paths <<< "${ENVIRONMENTS//$'\n'/ }"
          touched=$(eksmith environments "${paths[@]}" --changed-since HEAD^1 --format json)
          echo "touched=$touched" >> "$GITHUB_OUTPUT"

  plan:
    name: plan ${{ matrix.environment.config }}
    needs: environments
    if: needs.environments.outputs.touched != '[]'
    strategy:
      fail-fast: false
      matrix:
        environment: ${{ fromJSON(needs.environments.outputs.touched) }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      id-token: write # to sign in to AWS; GitHub withholds it from forks
    env:
      ONLINE: ${{ matrix.environment.plan_role != '' && github.event.pull_request.head.repo.full_name == github.repository }}
      EKSMITH_CONFIG: ${{ matrix.environment.config }}
      ID: ${{ matrix.environment.id }}
      # Empty, so that eksmith ignores the file's aws.profile and aws.assume_role, and uses the plan role.
      EKSMITH_AWS_PROFILE: ""
      EKSMITH_ASSUME_ROLE: ""
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2 # the merge commit, and the base that it merges into
          persist-credentials: false
      - uses: actions/setup-python@v6
        id: python
        with:
          python-version: "3.11"
      - uses: actions/cache@v5
        with:
          # Without the providers, which are 1 GB and come from their registry instead.
          path: |
            .venv
            .toolchain/npm
            .toolchain/tools
            .toolchain/setup.lock
          key: eksmith-${{ runner.arch }}-${{ steps.python.outputs.python-version }}-${{ hashFiles('Pipfile*') }}
      - name: Install
        run: |
          python -m pip install --quiet pipenv==2026.14.2
          pipenv install
          .venv/bin/eksmith setup
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - name: Check
        run: eksmith check --format github
      - uses: aws-actions/configure-aws-credentials@v6
        if: env.ONLINE == 'true'
        with:
          role-to-assume: ${{ matrix.environment.plan_role }}
          aws-region: ${{ matrix.environment.region }}
      - name: Plan
        run: |
          options=(--format markdown --fail-on "will-fail,state-mismatch")
          if [ "$ONLINE" != true ]; then
            options+=(--offline)
            # Check out the whole base branch, since the configuration may refer to other files.
            git worktree add --quiet --detach "$RUNNER_TEMP/base" HEAD^1
            base="$RUNNER_TEMP/base/$(git rev-parse --show-prefix)$EKSMITH_CONFIG"
            if [ -e "$base" ]; then options+=(--base "$base"); fi
          fi
          eksmith plan "${options[@]}" > "$RUNNER_TEMP/plan.md"
      - name: Summarize
        if: ${{ !cancelled() }}
        run: |
          if [ ! -s "$RUNNER_TEMP/plan.md" ]; then
            printf '%s\n' '### eksmith plan: no plan' \
              "It stopped early. See [the log]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID)." \
              > "$RUNNER_TEMP/plan.md"
          fi
          printf '%s\n' "<!-- eksmith-plan $ID -->" "## \`$EKSMITH_CONFIG\`" | cat - "$RUNNER_TEMP/plan.md" |
            tee "$RUNNER_TEMP/$ID.md" >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: plan-${{ matrix.environment.id }}
          path: ${{ runner.temp }}/${{ matrix.environment.id }}.md
          overwrite: true
          retention-days: 1

  # Require this job in branch protection. It always runs, while the plan jobs' names depend on what changed.
  planned:
    needs: [environments, plan]
    if: ${{ always() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - name: Result
        env:
          FOUND: ${{ needs.environments.result }}
          PLANNED: ${{ needs.plan.result }}
        run: '[[ "$FOUND" = success && "$PLANNED" =~ ^(success|skipped)$ ]]'

  # This job can write comments, so it runs none of the pull request's code. A fork gets only job summaries.
  comment:
    needs: plan
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: plan-*
          merge-multiple: true
      - name: Comment
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          OURS: >-
            .[] | select(.user.login == "github-actions[bot]")
            | "\(.id) \(.body | capture("^<!-- eksmith-plan (?<id>[A-Za-z0-9-]+) -->").id)"
        run: |
          issues="repos/$GITHUB_REPOSITORY/issues"
          earlier=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$OURS")
          while read -r comment id; do
            if [ -f "$id.md" ]; then
              gh api --silent --method PATCH "$issues/comments/$comment" --field "body=@$id.md"
              rm -- "$id.md"
            elif [ -n "$comment" ]; then # this environment wasn't planned, so its old comment would mislead
              gh api --silent --method DELETE "$issues/comments/$comment"
            fi
          done <<< "$earlier"
          shopt -s nullglob
          for report in *.md; do
            gh api --silent --method POST "$issues/$NUMBER/comments" --field "body=@$report"
          done
