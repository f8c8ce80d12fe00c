#include "link/topology.h"

static void free_node(gpointer data)
{
    Node *node = data;
    g_ptr_array_unref(node->hops_down);
    g_free(node->hop_up);
    g_free(node);
}

void topology_clear(Topology *topology)
{
    g_clear_pointer(&topology->nodes, g_ptr_array_unref);
}

Node *topology_add(Topology *topology, Node node, Node *above, const Hop *hop)
{
    if (!topology->nodes)
        topology->nodes = g_ptr_array_new_with_free_func(free_node);
    Node *added = g_memdup2(&node, sizeof node);
    added->index = topology->nodes->len;
    added->hops_down = g_ptr_array_new();
    g_ptr_array_add(topology->nodes, added);
    if (above) {
        added->hop_up = g_memdup2(hop, sizeof *hop);
        added->hop_up->ends[DIRECTION_UP] = above;
        added->hop_up->ends[DIRECTION_DOWN] = added;
        g_ptr_array_add(above->hops_down, added->hop_up);
    }
    return added;
}

Hop *node_hop(const Node *node, Direction direction)
{
    if (direction == DIRECTION_UP)
        return node->hop_up;
    return node->hops_down->len > 0 ? node->hops_down->pdata[0] : NULL;
}

gint64 hop_send(Hop *hop, Direction direction, gsize bytes, gint64 now_ns)
{
    direction = hop->is_reversed ? direction_opposite(direction) : direction;
    return hop->path ? path_send(hop->path, direction, bytes, now_ns) : link_send(&hop->link, direction, bytes, now_ns);
}
