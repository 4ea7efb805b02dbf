# Clears up after a browser whose owner was killed outright. The argument is the browser's scratch folder. The owner
# writes the browser's process group to standard input and holds it open, so its end is the owner's end.
trap '' HUP INT TERM
read -r group
read -r _
[ -n "$group" ] && kill -KILL "-$group"
for link in "$1"/claims/*; do
    [ -L "$link" ] && rm -f -- "$(readlink "$link")"
done
# A dying process may still write a file.
for _ in 1 2 3; do
    rm -rf -- "$1"
    sleep 0.1
done
