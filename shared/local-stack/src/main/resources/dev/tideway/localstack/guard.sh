# Waits until standard input closes, which even "kill -9" of the JVM brings about.
# Then stops every child listed in $1/running and deletes the scratch folder $1.
trap '' HUP INT TERM
read -r _

# A child that is still starting can no longer list itself, and so gives up.
mv "$1/running" "$1/stopping"

pids=
for entry in "$1"/stopping/*; do
  [ -f "$entry" ] && read -r signal pid <"$entry" && kill -s "$signal" "$pid" && pids="$pids $pid"
done

tenths=30
while [ -n "$pids" ] && [ "$tenths" -gt 0 ]; do
  sleep 0.1
  tenths=$((tenths - 1))
  alive=
  for pid in $pids; do
    kill -0 "$pid" && alive="$alive $pid"
  done
  pids=$alive
done
for pid in $pids; do
  kill -s KILL "$pid"
done

rm -rf "$1" || { sleep 1; rm -rf "$1"; }
