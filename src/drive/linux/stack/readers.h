/* What the readers of each family of layers share. */
#pragma once

#include "core/text.h"
#include "core/xalloc.h"
#include "drive/linux/stack/stack.h"

/* graph.c */
struct layer *stack_add(struct stack *stack, const char *name, const char *source);
/* Does nothing if either is NULL. */
void layer_link(struct layer *upper, struct layer *lower);
/* A block device by the kernel's name for it, and by the path of a node. */
struct layer *stack_named(const struct stack *stack, const char *name);
struct layer *stack_node(const struct stack *stack, const char *path);

/* kinds.c */
const struct layer_kind *layer_kind_of(enum layer_family family, const char *type);
void layer_set_type(struct layer *layer, enum layer_family family, const char *type);

/* members.c */
/* Puts `layer` above the block devices that the links in its folder name. */
void link_members(const struct stack *stack, struct layer *layer, const char *pattern);
bool layer_is_lost(const struct layer *layer);
unsigned layer_lost_members(const struct layer *layer);

/* md.c and mapper.c: each fills in a block device of its family. */
void md_read(struct layer *layer);
void mapper_read(struct layer *layer);
/* Adds one target's status line to `state`. */
void mapper_parse_status(const char *type, const char *status, struct array_state *state);

/* Each adds its pools above the block devices. */
void btrfs_read(struct stack *stack);
void unraid_read(struct stack *stack);
void zfs_read(struct stack *stack);

/* btrfs.c */
/* The pool that holds an open directory, or NULL. */
struct layer *btrfs_pool_of(const struct stack *stack, int directory);

/* zfs.c: the pool of a dataset such as tank/home, or NULL. */
struct layer *zfs_pool_of(const struct stack *stack, const char *dataset);

/* zpool.c */
void zpool_read_scan(struct layer *pool);

/* unraid.c */
enum { UNRAID_SLOTS = 30 };

struct unraid_status {
	bool present;
	struct array_state state;
	struct {
		char member[32], volume[32], status[32];
		bool assigned;
	} slots[UNRAID_SLOTS];
};

void unraid_parse(FILE *table, struct unraid_status *status);

/* file_systems.c */
void file_systems_read(struct stack *stack);
/* The file system whose mount point is the longest start of `path`. It looks at no file. */
struct layer *file_system_at(const struct stack *stack, const char *path);
