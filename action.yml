name: artifactcheck
description: Holds a web app's production build to a policy, with annotations and a step summary.
branding:
  icon: package
  color: green

inputs:
  dist:
    description: The built folder, or several, one on each line. The default is `dist` in artifactcheck.toml.
  policy:
    description: A built-in policy's name or a policy file. The default is the nearest artifactcheck.toml, else `recommended`.
  base:
    description: The path that the app is served under, such as /app/.
  mounts:
    description: Further prefixes that serve the build, such as an asset host, one on each line.
  maps:
    description: Folders of source maps that were moved out of the build, one on each line.
  control:
    description: A control build, on which rules with `control = true` must fire.
  previous:
    description: The last release, as a build or its receipt. It takes one build.
  select:
    description: The ids of the only rules to run, one on each line.
  reports:
    description: Reports to write, one FORMAT=FILE on each line.
  strict:
    description: Whether warnings count as errors, `true` or `false`.
    default: "false"
  browser:
    description: Whether to open each route in the runner's Chrome too, `true` or `false`.
    default: "false"
  screenshots:
    description: With `browser`, a folder for a PNG of each page.
  live:
    description: The address of a site that serves the build, to ask it too.
  headers:
    description: With `live`, headers for that site alone, one NAME and VALUE with a colon between them on each line.
  allow-stale:
    description: Whether to check a build that is older than its sources, `true` or `false`.
    default: "false"
  working-directory:
    description: The folder that the other paths start from.
    default: .

outputs:
  exit-code:
    description: 0 if the build passed, 1 if it breaks the policy, 2 if there is no verdict.
    value: ${{ steps.check.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install artifactcheck
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SOURCE: ${{ github.action_path }}
        INPUT_BROWSER: ${{ inputs.browser }}
      run: |
        # Without its own library folder on the path, setup-python's Python may not start in a container job.
        libraries=$(dirname "$PYTHON")/../lib
        export LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
        venv=$(mktemp -d "$RUNNER_TEMP/artifactcheck.XXXXXX")
        # -I keeps a venv.py or pip.py in the checked project from being imported.
        "$PYTHON" -I -m venv "$venv"
        scripts=$venv/bin
        [[ -d $scripts ]] || scripts=$venv/Scripts
        if [[ $INPUT_BROWSER == true ]]; then SOURCE+="[browser]"; fi
        "$scripts/python" -I -m pip install --quiet --disable-pip-version-check "$SOURCE"
        printf '%s\n' "program=$scripts/artifactcheck" "libraries=$libraries" >> "$GITHUB_OUTPUT"

    - id: check
      name: Check the build
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PROGRAM: ${{ steps.install.outputs.program }}
        LIBRARIES: ${{ steps.install.outputs.libraries }}
        INPUT_DIST: ${{ inputs.dist }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_MOUNTS: ${{ inputs.mounts }}
        INPUT_MAPS: ${{ inputs.maps }}
        INPUT_CONTROL: ${{ inputs.control }}
        INPUT_PREVIOUS: ${{ inputs.previous }}
        INPUT_SELECT: ${{ inputs.select }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_BROWSER: ${{ inputs.browser }}
        INPUT_SCREENSHOTS: ${{ inputs.screenshots }}
        INPUT_LIVE: ${{ inputs.live }}
        INPUT_HEADERS: ${{ inputs.headers }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_ALLOW_STALE: ${{ inputs.allow-stale }}
        # Git Bash on Windows would rewrite a base such as /app/ into a drive path.
        MSYS2_ARG_CONV_EXCL: --base=;--mount=;--header=
      run: |
        export LD_LIBRARY_PATH=$LIBRARIES${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
        arguments=(check)
        finish() {
          echo "exit-code=$1" >> "$GITHUB_OUTPUT"
          exit "$1"
        }
        option() {
          if [[ -n $2 ]]; then arguments+=("--$1=$2"); fi
        }
        option_for_each_line() {
          while read -r line; do option "$1" "$line"; done <<< "$2"
        }
        switch() {
          case $2 in
            true) arguments+=("--$1") ;;
            false | "") ;;
            *) echo "::error title=artifactcheck::The input $1 must be true or false."; finish 2 ;;
          esac
        }

        option policy "$INPUT_POLICY"
        option base "$INPUT_BASE"
        option_for_each_line mount "$INPUT_MOUNTS"
        option_for_each_line maps "$INPUT_MAPS"
        option control "$INPUT_CONTROL"
        option previous "$INPUT_PREVIOUS"
        option_for_each_line select "$INPUT_SELECT"
        option_for_each_line output "$INPUT_REPORTS"
        switch browser "$INPUT_BROWSER"
        option screenshots "$INPUT_SCREENSHOTS"
        option live "$INPUT_LIVE"
        option_for_each_line header "$INPUT_HEADERS"
        switch strict "$INPUT_STRICT"
        switch allow-stale "$INPUT_ALLOW_STALE"
        if [[ -n $INPUT_DIST ]]; then arguments+=(--); fi
        while read -r line; do
          if [[ -n $line ]]; then arguments+=("$line"); fi
        done <<< "$INPUT_DIST"

        "$PROGRAM" "${arguments[@]}" || finish $?
        finish 0
