# shellcheck shell=bash
_whyload() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command='' words='' i
    local commands='check fix install undo test explain env list advise tree why preview snapshot diff fleet run'
    local common='--python --env-from --env --gpu --driver --like --root --cwd --compile --json --strict --ignore'
    common+=' --verbose --help --version --notices'
    for ((i = 1; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] && return
        [[ -z $command && " $commands " == *" ${COMP_WORDS[i]} "* ]] && command=${COMP_WORDS[i]}
    done
    case $previous in
    --cwd | --from)
        compopt -o dirnames +o default 2>/dev/null
        return
        ;;
    --python | --env | --gpu | --driver | --timeout | --ignore | --keep) return ;;
    --root | --like | --slurm | --ssh | -o | --output | -r | --requirement) return ;;
    --env-from) words='current empty terminal desktop cron sudo pid: file: kernel: ide: systemd: slurm:' ;;
    *)
        case $command,$word in
        ,-* | check,-*) words="$common --all --markdown" ;;
        fix,-*) words="$common --all --yes --dry-run --install --keep --timeout" ;;
        install,-*) words="$common --yes --dry-run --keep --build --timeout --requirement" ;;
        advise,-*) words="$common --keep --build --requirement --output" ;;
        undo,-*) words="$common --yes --dry-run --forget" ;;
        test,-*) words="$common --all --markdown --timeout" ;;
        tree,-*) words="$common --no-symbols" ;;
        explain,-*) words="$common --text-only" ;;
        preview,-*) words="$common --requirement" ;;
        snapshot,-*) words="$common --all --output" ;;
        diff,-*) words="$common --all" ;;
        fleet,-*) words="$common --all --slurm --ssh --from --timeout" ;;
        *,-*) words=$common ;;
        advise,*) words='tensorflow torch jax cupy onnxruntime dpctl' ;;
        ,*) words=$commands ;;
        esac
        ;;
    esac
    # shellcheck disable=SC2207 # macOS's bash has no mapfile
    COMPREPLY=($(compgen -W "$words" -- "$word"))
    [[ ${COMPREPLY[0]-} != *: ]] || compopt -o nospace 2>/dev/null
}
complete -o default -F _whyload whyload
