"""Where other machines can reach this one."""

import ifaddr

_FOR_GUESTS = ("lo", "docker", "br-", "veth", "virbr")  # no other machine can reach these


def own_addresses() -> list[str]:
    adapters = (each for each in ifaddr.get_adapters() if not each.name.startswith(_FOR_GUESTS))
    return sorted(str(ip.ip) for adapter in adapters for ip in adapter.ips if ip.is_IPv4)
