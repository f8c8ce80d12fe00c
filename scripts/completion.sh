# shellcheck shell=bash
# Completion of pqtoll for bash. The program answers from its own tables: a first line that says what else the shell
# should offer, and then a word a line.
_pqtoll() {
    local program=${1/#\~\//$HOME/} word=$2 also
    {
        read -r also
        mapfile -t COMPREPLY
    } < <("$program" --complete "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)

    local before='' found=()
    case $also in
    file-list)
        before=${word%"${word##*,}"}
        ;&
    files) mapfile -t found < <(compgen -f -P "$before" -- "${word#"$before"}") ;;
    folders) mapfile -t found < <(compgen -d -- "$word") ;;
    programs) mapfile -t found < <(compgen -c -- "$word") ;;
    esac
    # Add no space after a slash: a pair continues there, and bash cannot see that a list ends in a folder.
    [[ -z $before && ${COMPREPLY[0]-} != */ ]] || compopt -o nospace
    [ ${#found[@]} -eq 0 ] || compopt -o filenames
    COMPREPLY+=("${found[@]}")
}
complete -F _pqtoll pqtoll
