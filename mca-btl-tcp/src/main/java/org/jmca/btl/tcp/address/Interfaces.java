package org.jmca.btl.tcp.address;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jmca.component.Declined;
import org.jmca.component.Log;

/** Chooses the addresses that a PE listens on. */
public final class Interfaces {
    private Interfaces() {}

    public static List<LocalAddress> choose(
            List<LocalAddress> all,
            List<InterfacePattern> include,
            List<InterfacePattern> exclude,
            boolean singleMachine,
            Log log)
            throws Declined {
        boolean including = !include.isEmpty();
        List<LocalAddress> chosen = including ? included(all, include, log) : remaining(all, exclude, singleMachine);
        if (chosen.isEmpty()) {
            throw new Declined((including ? "btl_tcp_if_include" : "btl_tcp_if_exclude") + " leaves no "
                    + (singleMachine && !including ? "loopback " : "") + "address to listen on; this host has " + all);
        }
        return chosen;
    }

    private static List<LocalAddress> included(List<LocalAddress> all, List<InterfacePattern> patterns, Log log) {
        Set<LocalAddress> chosen = new LinkedHashSet<>();
        for (InterfacePattern pattern : patterns) {
            List<LocalAddress> matching = all.stream().filter(pattern::matches).toList();
            if (matching.isEmpty()) {
                log.warn("btl_tcp_if_include: '" + pattern.text() + "' matches no interface that is up; there are "
                        + all.stream()
                                .map(LocalAddress::interfaceName)
                                .distinct()
                                .toList());
            }
            chosen.addAll(matching);
        }
        return List.copyOf(chosen);
    }

    private static List<LocalAddress> remaining(
            List<LocalAddress> all, List<InterfacePattern> patterns, boolean singleMachine) {
        List<LocalAddress> left = all.stream()
                .filter(local -> patterns.stream().noneMatch(pattern -> pattern.matches(local)))
                .toList();
        boolean loopback =
                singleMachine || left.stream().allMatch(local -> local.ip().isLoopbackAddress());
        return left.stream()
                .filter(local -> local.ip().isLoopbackAddress() == loopback)
                .toList();
    }
}
