#!/bin/sh
# Starts Valkey on the data in the current folder. The arguments are the server and any more options.
#
# Cameras' users are saved in users.acl. A server with such a file lets anybody in unless the file
# itself gives the default user a password, so that line is written anew at each start.
set -eu
: "${REDIS_PASSWORD:?must be set}"
umask 077

hash=$(printf %s "$REDIS_PASSWORD" | sha256sum | cut -d ' ' -f 1)
touch users.acl
{
    echo "user default on #$hash ~* &* +@all"
    sed '/^user default /d' users.acl
} >users.acl.new
mv users.acl.new users.acl

# Frames are never evicted: when workers fall behind, cameras are told to wait instead.
exec "$@" --dir "$PWD" --aclfile "$PWD/users.acl" \
    --appendonly yes --appendfsync everysec --save '' --maxmemory-policy noeviction
