package org.jmca.btl.verbs.ffi;

/** The C structs that we use, as 64-bit Linux lays them out. A test compares each entry with the system's headers. */
public final class Abi {
    public static final Field DEVICE_TRANSPORT = new Field("ibv_device", "transport_type", 20, 4);

    public static final Field CONTEXT_POLL_CQ = new Field("ibv_context", "ops.poll_cq", 96, 8);
    public static final Field CONTEXT_REQ_NOTIFY_CQ = new Field("ibv_context", "ops.req_notify_cq", 104, 8);
    public static final Field CONTEXT_POST_SRQ_RECV = new Field("ibv_context", "ops.post_srq_recv", 168, 8);
    public static final Field CONTEXT_POST_SEND = new Field("ibv_context", "ops.post_send", 208, 8);
    public static final Field CONTEXT_POST_RECV = new Field("ibv_context", "ops.post_recv", 216, 8);
    public static final Field CONTEXT_ASYNC_FD = new Field("ibv_context", "async_fd", 268, 4);

    public static final Struct DEVICE_ATTR = new Struct("ibv_device_attr", 232);
    public static final Field DEVICE_ATTR_MAX_MR_SIZE = new Field("ibv_device_attr", "max_mr_size", 80, 8);
    public static final Field DEVICE_ATTR_MAX_QP = new Field("ibv_device_attr", "max_qp", 108, 4);
    public static final Field DEVICE_ATTR_MAX_QP_WR = new Field("ibv_device_attr", "max_qp_wr", 112, 4);
    public static final Field DEVICE_ATTR_MAX_CQ = new Field("ibv_device_attr", "max_cq", 128, 4);
    public static final Field DEVICE_ATTR_MAX_CQE = new Field("ibv_device_attr", "max_cqe", 132, 4);
    public static final Field DEVICE_ATTR_MAX_MR = new Field("ibv_device_attr", "max_mr", 136, 4);
    public static final Field DEVICE_ATTR_MAX_PD = new Field("ibv_device_attr", "max_pd", 140, 4);
    public static final Field DEVICE_ATTR_MAX_QP_RD_ATOM = new Field("ibv_device_attr", "max_qp_rd_atom", 144, 4);
    public static final Field DEVICE_ATTR_MAX_QP_INIT_RD_ATOM =
            new Field("ibv_device_attr", "max_qp_init_rd_atom", 156, 4);
    public static final Field DEVICE_ATTR_ATOMIC_CAP = new Field("ibv_device_attr", "atomic_cap", 164, 4);
    public static final Field DEVICE_ATTR_MAX_AH = new Field("ibv_device_attr", "max_ah", 200, 4);
    public static final Field DEVICE_ATTR_MAX_SRQ = new Field("ibv_device_attr", "max_srq", 212, 4);
    public static final Field DEVICE_ATTR_MAX_SRQ_WR = new Field("ibv_device_attr", "max_srq_wr", 216, 4);
    public static final Field DEVICE_ATTR_PHYS_PORT_CNT = new Field("ibv_device_attr", "phys_port_cnt", 227, 1);

    public static final Struct PORT_ATTR = new Struct("ibv_port_attr", 52);
    public static final Field PORT_ATTR_STATE = new Field("ibv_port_attr", "state", 0, 4);
    public static final Field PORT_ATTR_ACTIVE_MTU = new Field("ibv_port_attr", "active_mtu", 8, 4);
    public static final Field PORT_ATTR_GID_TBL_LEN = new Field("ibv_port_attr", "gid_tbl_len", 12, 4);
    public static final Field PORT_ATTR_MAX_MSG_SZ = new Field("ibv_port_attr", "max_msg_sz", 20, 4);
    public static final Field PORT_ATTR_PKEY_TBL_LEN = new Field("ibv_port_attr", "pkey_tbl_len", 32, 2);
    public static final Field PORT_ATTR_LID = new Field("ibv_port_attr", "lid", 34, 2);
    public static final Field PORT_ATTR_ACTIVE_WIDTH = new Field("ibv_port_attr", "active_width", 43, 1);
    public static final Field PORT_ATTR_ACTIVE_SPEED = new Field("ibv_port_attr", "active_speed", 44, 1);
    public static final Field PORT_ATTR_LINK_LAYER = new Field("ibv_port_attr", "link_layer", 46, 1);
    public static final Field PORT_ATTR_FLAGS = new Field("ibv_port_attr", "flags", 47, 1);

    public static final Struct GID_ENTRY = new Struct("ibv_gid_entry", 32);
    public static final Field GID_ENTRY_PREFIX = new Field("ibv_gid_entry", "gid.global.subnet_prefix", 0, 8);
    public static final Field GID_ENTRY_INTERFACE_ID = new Field("ibv_gid_entry", "gid.global.interface_id", 8, 8);
    public static final Field GID_ENTRY_TYPE = new Field("ibv_gid_entry", "gid_type", 24, 4);
    public static final Field GID_ENTRY_NDEV_IFINDEX = new Field("ibv_gid_entry", "ndev_ifindex", 28, 4);

    public static final Struct ASYNC_EVENT = new Struct("ibv_async_event", 16);
    public static final Field ASYNC_EVENT_TYPE = new Field("ibv_async_event", "event_type", 8, 4);

    public static final Field MR_LKEY = new Field("ibv_mr", "lkey", 36, 4);
    public static final Field MR_RKEY = new Field("ibv_mr", "rkey", 40, 4);

    public static final Field CHANNEL_FD = new Field("ibv_comp_channel", "fd", 8, 4);

    public static final Struct SRQ_INIT = new Struct("ibv_srq_init_attr", 24);
    public static final Field SRQ_INIT_MAX_WR = new Field("ibv_srq_init_attr", "attr.max_wr", 8, 4);
    public static final Field SRQ_INIT_MAX_SGE = new Field("ibv_srq_init_attr", "attr.max_sge", 12, 4);

    public static final Field QP_NUM = new Field("ibv_qp", "qp_num", 52, 4);

    public static final Struct QP_INIT = new Struct("ibv_qp_init_attr", 64);
    public static final Field QP_INIT_SEND_CQ = new Field("ibv_qp_init_attr", "send_cq", 8, 8);
    public static final Field QP_INIT_RECV_CQ = new Field("ibv_qp_init_attr", "recv_cq", 16, 8);
    public static final Field QP_INIT_SRQ = new Field("ibv_qp_init_attr", "srq", 24, 8);
    public static final Field QP_INIT_MAX_SEND_WR = new Field("ibv_qp_init_attr", "cap.max_send_wr", 32, 4);
    public static final Field QP_INIT_MAX_RECV_WR = new Field("ibv_qp_init_attr", "cap.max_recv_wr", 36, 4);
    public static final Field QP_INIT_MAX_SEND_SGE = new Field("ibv_qp_init_attr", "cap.max_send_sge", 40, 4);
    public static final Field QP_INIT_MAX_RECV_SGE = new Field("ibv_qp_init_attr", "cap.max_recv_sge", 44, 4);
    public static final Field QP_INIT_MAX_INLINE_DATA = new Field("ibv_qp_init_attr", "cap.max_inline_data", 48, 4);
    public static final Field QP_INIT_TYPE = new Field("ibv_qp_init_attr", "qp_type", 52, 4);

    public static final Struct QP_ATTR = new Struct("ibv_qp_attr", 144);
    public static final Field QP_ATTR_STATE = new Field("ibv_qp_attr", "qp_state", 0, 4);
    public static final Field QP_ATTR_PATH_MTU = new Field("ibv_qp_attr", "path_mtu", 8, 4);
    public static final Field QP_ATTR_QKEY = new Field("ibv_qp_attr", "qkey", 16, 4);
    public static final Field QP_ATTR_RQ_PSN = new Field("ibv_qp_attr", "rq_psn", 20, 4);
    public static final Field QP_ATTR_SQ_PSN = new Field("ibv_qp_attr", "sq_psn", 24, 4);
    public static final Field QP_ATTR_DEST_QP_NUM = new Field("ibv_qp_attr", "dest_qp_num", 28, 4);
    public static final Field QP_ATTR_ACCESS_FLAGS = new Field("ibv_qp_attr", "qp_access_flags", 32, 4);
    public static final Field QP_ATTR_AH = new Field("ibv_qp_attr", "ah_attr", 56, 32);
    public static final Field QP_ATTR_PKEY_INDEX = new Field("ibv_qp_attr", "pkey_index", 120, 2);
    public static final Field QP_ATTR_MAX_RD_ATOMIC = new Field("ibv_qp_attr", "max_rd_atomic", 126, 1);
    public static final Field QP_ATTR_MAX_DEST_RD_ATOMIC = new Field("ibv_qp_attr", "max_dest_rd_atomic", 127, 1);
    public static final Field QP_ATTR_MIN_RNR_TIMER = new Field("ibv_qp_attr", "min_rnr_timer", 128, 1);
    public static final Field QP_ATTR_PORT_NUM = new Field("ibv_qp_attr", "port_num", 129, 1);
    public static final Field QP_ATTR_TIMEOUT = new Field("ibv_qp_attr", "timeout", 130, 1);
    public static final Field QP_ATTR_RETRY_CNT = new Field("ibv_qp_attr", "retry_cnt", 131, 1);
    public static final Field QP_ATTR_RNR_RETRY = new Field("ibv_qp_attr", "rnr_retry", 132, 1);

    public static final Struct AH_ATTR = new Struct("ibv_ah_attr", 32);
    public static final Field AH_ATTR_PREFIX = new Field("ibv_ah_attr", "grh.dgid.global.subnet_prefix", 0, 8);
    public static final Field AH_ATTR_INTERFACE_ID = new Field("ibv_ah_attr", "grh.dgid.global.interface_id", 8, 8);
    public static final Field AH_ATTR_SGID_INDEX = new Field("ibv_ah_attr", "grh.sgid_index", 20, 1);
    public static final Field AH_ATTR_HOP_LIMIT = new Field("ibv_ah_attr", "grh.hop_limit", 21, 1);
    public static final Field AH_ATTR_TRAFFIC_CLASS = new Field("ibv_ah_attr", "grh.traffic_class", 22, 1);
    public static final Field AH_ATTR_DLID = new Field("ibv_ah_attr", "dlid", 24, 2);
    public static final Field AH_ATTR_SL = new Field("ibv_ah_attr", "sl", 26, 1);
    public static final Field AH_ATTR_IS_GLOBAL = new Field("ibv_ah_attr", "is_global", 29, 1);
    public static final Field AH_ATTR_PORT_NUM = new Field("ibv_ah_attr", "port_num", 30, 1);

    public static final Struct GRH = new Struct("ibv_grh", 40);

    public static final Struct SGE = new Struct("ibv_sge", 16);
    public static final Field SGE_ADDR = new Field("ibv_sge", "addr", 0, 8);
    public static final Field SGE_LENGTH = new Field("ibv_sge", "length", 8, 4);
    public static final Field SGE_LKEY = new Field("ibv_sge", "lkey", 12, 4);

    public static final Struct SEND_WR = new Struct("ibv_send_wr", 128);
    public static final Field SEND_WR_ID = new Field("ibv_send_wr", "wr_id", 0, 8);
    public static final Field SEND_WR_SG_LIST = new Field("ibv_send_wr", "sg_list", 16, 8);
    public static final Field SEND_WR_NUM_SGE = new Field("ibv_send_wr", "num_sge", 24, 4);
    public static final Field SEND_WR_OPCODE = new Field("ibv_send_wr", "opcode", 28, 4);
    public static final Field SEND_WR_FLAGS = new Field("ibv_send_wr", "send_flags", 32, 4);
    public static final Field SEND_WR_IMM_DATA = new Field("ibv_send_wr", "imm_data", 36, 4);
    public static final Field SEND_WR_RDMA_ADDR = new Field("ibv_send_wr", "wr.rdma.remote_addr", 40, 8);
    public static final Field SEND_WR_RDMA_RKEY = new Field("ibv_send_wr", "wr.rdma.rkey", 48, 4);
    public static final Field SEND_WR_ATOMIC_ADDR = new Field("ibv_send_wr", "wr.atomic.remote_addr", 40, 8);
    public static final Field SEND_WR_COMPARE_ADD = new Field("ibv_send_wr", "wr.atomic.compare_add", 48, 8);
    public static final Field SEND_WR_SWAP = new Field("ibv_send_wr", "wr.atomic.swap", 56, 8);
    public static final Field SEND_WR_ATOMIC_RKEY = new Field("ibv_send_wr", "wr.atomic.rkey", 64, 4);
    public static final Field SEND_WR_UD_AH = new Field("ibv_send_wr", "wr.ud.ah", 40, 8);
    public static final Field SEND_WR_UD_QPN = new Field("ibv_send_wr", "wr.ud.remote_qpn", 48, 4);
    public static final Field SEND_WR_UD_QKEY = new Field("ibv_send_wr", "wr.ud.remote_qkey", 52, 4);

    public static final Struct RECV_WR = new Struct("ibv_recv_wr", 32);
    public static final Field RECV_WR_ID = new Field("ibv_recv_wr", "wr_id", 0, 8);
    public static final Field RECV_WR_SG_LIST = new Field("ibv_recv_wr", "sg_list", 16, 8);
    public static final Field RECV_WR_NUM_SGE = new Field("ibv_recv_wr", "num_sge", 24, 4);

    public static final Struct WC = new Struct("ibv_wc", 48);
    public static final Field WC_ID = new Field("ibv_wc", "wr_id", 0, 8);
    public static final Field WC_STATUS = new Field("ibv_wc", "status", 8, 4);
    public static final Field WC_VENDOR_ERR = new Field("ibv_wc", "vendor_err", 16, 4);
    public static final Field WC_BYTE_LEN = new Field("ibv_wc", "byte_len", 20, 4);
    public static final Field WC_IMM_DATA = new Field("ibv_wc", "imm_data", 24, 4);
    public static final Field WC_QP_NUM = new Field("ibv_wc", "qp_num", 28, 4);

    public static final Struct POLLFD = new Struct("pollfd", 8);
    public static final Field POLLFD_FD = new Field("pollfd", "fd", 0, 4);
    public static final Field POLLFD_EVENTS = new Field("pollfd", "events", 4, 2);
    public static final Field POLLFD_REVENTS = new Field("pollfd", "revents", 6, 2);

    public static final Struct TIMESPEC = new Struct("timespec", 16);
    public static final Field TIMESPEC_SEC = new Field("timespec", "tv_sec", 0, 8);
    public static final Field TIMESPEC_NSEC = new Field("timespec", "tv_nsec", 8, 8);

    public static final Struct RLIMIT = new Struct("rlimit", 16);
    public static final Field RLIMIT_CUR = new Field("rlimit", "rlim_cur", 0, 8);

    private Abi() {}
}
