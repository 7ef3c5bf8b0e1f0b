package org.jmca.semantics;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The parameters under which the semantics must hold. */
final class Settings {
    static final Map<String, String> NONE = Map.of();
    static final Map<String, String> TCP = Map.of("btl", "tcp");
    static final Map<String, String> RELAYS = Map.of("spml_ikrit_use_relays", "1", "mailbox_direct_limit", "1");
    static final Map<String, String> DEVICE_ATOMICS = Map.of("amo_ucp_mode", "device");
    static final Map<String, String> NO_INLINE = Map.of("coll_inline_size", "0");
    static final Map<String, String> IBOFFLOAD_ONLY = Map.of("bcol", "^sm");

    /** Pools and credits at their smallest. */
    static final Map<String, String> SCARCE = Map.of(
            "bcol_iboffload_credits", "1",
            "bcol_iboffload_free_list_num", "0",
            "bcol_iboffload_free_list_max", "1",
            "bcol_iboffload_free_list_inc", "1",
            "bcol_iboffload_max_pipeline_depth", "1",
            "spml_ikrit_free_list_num", "0",
            "spml_ikrit_free_list_max", "1",
            "spml_ikrit_free_list_inc", "1",
            "amo_ucp_max_requests", "1",
            "pml_buffer", "1k");

    /** Limits so low that even the smallest scale is cut into many fragments and segments. */
    static final Map<String, String> SMALL_PIECES = Map.of(
            "bcol_iboffload_eager_limit", "1k",
            "bcol_iboffload_max_frag_size", "2k",
            "bcol_iboffload_segment_size", "4k",
            "bcol_iboffload_large_size", "2k",
            "bcol_sm_stage_size", "2k",
            "mailbox_batch_size", "256",
            "btl_sm_ring_size", "8k",
            "btl_tcp_max_payload", "2k",
            "btl_tcp_queue_size", "4k");

    /** The algorithms of different collectives do not meet, so three jobs force every one. */
    static final List<Map<String, String>> ALGORITHMS = List.of(algorithms(0), algorithms(1), algorithms(2));

    private Settings() {}

    private static Map<String, String> algorithms(int turn) {
        Map<String, String> forced = new LinkedHashMap<>(IBOFFLOAD_ONLY);
        Map.of(
                        "barrier", List.of("recursive_doubling", "k_nomial", "fan_in_out"),
                        "broadcast", List.of("k_nomial", "scatter_allgather"),
                        "allreduce", List.of("recursive_doubling", "reduce_scatter_allgather"),
                        "reduce", List.of("k_nomial", "reduce_scatter_gather"),
                        "scan", List.of("recursive_doubling", "chain"),
                        "gather", List.of("k_nomial", "direct"),
                        "alltoall", List.of("bruck", "pairwise"))
                .forEach((collective, choices) ->
                        forced.put("bcol_iboffload_" + collective + "_algorithm", choices.get(turn % choices.size())));
        return forced;
    }

    static Map<String, String> both(Map<String, String> first, Map<String, String> second) {
        Map<String, String> all = new LinkedHashMap<>(first);
        all.putAll(second);
        return all;
    }
}
