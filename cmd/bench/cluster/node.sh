#!/bin/sh
# Runs a command beside a Kubernetes cluster of one node, as root.
#
# The cluster has its own network (loopback alone), mounts and processes, and
# ends with the command. It sees the machine read-only, kernel settings and
# cgroups included, and keeps its state in memory.
#
# It needs Debian's containerd, runc, iproute2 and openssl, and on PATH conda-forge's
# kubernetes-server, kubernetes-node, kubernetes-client and etcd. The tests make a
# small image of their own; IMAGE=file.tar gives them a saved localhost/bench:test.
set -eu

if [ -z "${CLUSTER:-}" ]; then
	for program in bwrap ip openssl containerd ctr runc etcd kube-apiserver kube-controller-manager kube-scheduler kubelet kubectl; do
		command -v $program >/dev/null || { echo "$program is not on PATH; the top of $0 lists what is needed" >&2 && exit 1; }
	done
	[ "$(id -u)" = 0 ] || { echo "a kubelet needs root" >&2 && exit 1; }
	exec bwrap --unshare-net --unshare-pid --unshare-ipc --unshare-uts --hostname node --die-with-parent --cap-add ALL \
		--ro-bind / / --proc /proc --ro-bind /proc/sys /proc/sys --dev /dev --symlink null /dev/kmsg \
		--tmpfs /run --tmpfs /var/lib --tmpfs /var/log --dir /run/cluster/tmp \
		--clearenv --setenv PATH "$PATH" --setenv CLUSTER /run/cluster --setenv TEST_BENCH "$TEST_BENCH" --setenv IMAGE "${IMAGE:-}" \
		sh "$0" "$@"
fi

tests=$PWD
export HOME="$CLUSTER" TMPDIR="$CLUSTER/tmp" KUBECONFIG="$CLUSTER/kubeconfig"
cd "$CLUSTER"
cp -R "$tests"/testdata/node/. .

start() { "$@" >"/var/log/$1.log" 2>&1 & }

await() {
	for _ in $(seq 150); do
		"$@" >/dev/null 2>&1 && return
		sleep 2
	done
	tail -n 20 /var/log/*.log >&2
	echo "gave up waiting for: $*" >&2
	exit 1
}

# A kubelet insists on these settings, so it is shown files that hold them.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
	kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
	file=$(mktemp)
	echo "${setting#*=}" >"$file"
	mount --bind "$file" "/proc/sys/${setting%=*}"
done

# Kubernetes refuses a loopback address for a node. This one is reserved for examples.
address=192.0.2.1
ip address add $address/32 dev lo

openssl genrsa -out accounts.key 2048 2>/dev/null
echo 'test,admin,admin,system:masters' >tokens.csv
start etcd --data-dir etcd --unsafe-no-fsync
start containerd --config containerd.toml
start kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address $address --cert-dir certs \
	--token-auth-file tokens.csv --allow-privileged --service-cluster-ip-range 198.51.100.0/24 \
	--service-account-issuer test --service-account-key-file accounts.key --service-account-signing-key-file accounts.key
await ctr version
sh "$tests/images.sh"
await kubectl get --raw /readyz
start kube-controller-manager --kubeconfig kubeconfig --leader-elect=false --secure-port 0
start kube-scheduler --kubeconfig kubeconfig --leader-elect=false --secure-port 0
start kubelet --kubeconfig kubeconfig --config kubelet.yaml --node-ip $address
await kubectl wait --for condition=Ready node/node --timeout 0
await kubectl get serviceaccount default

cd "$tests"
"$@"
