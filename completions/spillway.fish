# Tab completion for fish. Where the program offers nothing, fish offers file names.

function __spillway_offers
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l current (commandline --current-token)
    $words[1] --complete $words[2..] "$current" 2>/dev/null | string match --regex '.+'
end

complete --command spillway --condition '__spillway_offers >/dev/null' --no-files \
    --arguments '(__spillway_offers)'
