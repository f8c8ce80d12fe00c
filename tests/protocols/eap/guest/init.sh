#!/busybox sh
# shellcheck shell=sh
# The guest's first process: it loads the modules, enters the host's files, which are read-only, and runs /run/job/run.
/busybox mkdir -p /proc /host
/busybox mount -t proc proc /proc
for module in /modules/*; do
    /busybox insmod "$module"
done
/busybox mount -t 9p -o trans=virtio,version=9p2000.L,ro,cache=loose,msize=512000 host /host
/busybox mount -t proc proc /host/proc
/busybox mount -t sysfs sysfs /host/sys
/busybox mount -t devtmpfs devtmpfs /host/dev
/busybox mount -t tmpfs tmpfs /host/run
/busybox mkdir /host/run/job /host/run/tmp
/busybox mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000 job /host/run/job
/busybox chroot /host /bin/bash /run/job/run
/busybox sync
/busybox poweroff -f
