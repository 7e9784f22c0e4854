for _ in $(seq 1200); do
    [ -e "$1" ] && exit 0
    sleep 0.2
done
exit 1
