# shellcheck shell=bash
# A stand-in for nvidia-smi. layers.sh puts the card's facts in front of it.
: "${name:?} ${compute_cap:?} ${memory:?} ${driver:?}"
IFS=, read -ra gpus <<<"${SLURM_STEP_GPUS:-${SLURM_JOB_GPUS-}}"
((${#gpus[@]})) || { echo 'No devices were found'; exit 6; }
bad() { echo "$1"; echo; exit 2; }
join() { local line; printf -v line '%s, ' "$@"; echo "${line%, }"; }
list='' fields=() format=''
while (($#)); do
    case $1 in
        -L | --list-gpus) list=1 ;;
        --query-gpu=*) IFS=, read -ra fields <<<"${1#*=}" ;;
        --format=*) format=,${1#*=}, ;;
        *) bad "ERROR: Option $1 is not recognized. Please run 'nvidia-smi -h'." ;;
    esac
    shift
done
((${#fields[@]} == 0)) || [[ $format == *,csv,* ]] || bad '"--format=" switch is missing.'
unit=' MiB'
[[ $format != *,nounits,* ]] || unit=
for i in "${!gpus[@]}"; do
    uuid=GPU-00000000-0000-0000-0000-00000000000${gpus[i]} header=() row=()
    if [[ $list ]]; then echo "GPU $i: $name (UUID: $uuid)"; continue; fi
    if ((${#fields[@]} == 0)); then echo "| NVIDIA-SMI $driver  Driver Version: $driver  CUDA Version: 13.0 |"; exit; fi
    for field in "${fields[@]}"; do
        case $field in
            index) row+=("$i") ;;
            uuid) row+=("$uuid") ;;
            name | gpu_name) row+=("$name") field=name ;;
            compute_cap) row+=("$compute_cap") ;;
            driver_version) row+=("$driver") ;;
            memory.total) row+=("$memory$unit") field+=' [MiB]' ;;
            *) bad "Field \"$field\" is not a valid field to query." ;;
        esac
        header+=("$field")
    done
    ((i > 0)) || [[ $format == *,noheader,* ]] || join "${header[@]}"
    join "${row[@]}"
done
