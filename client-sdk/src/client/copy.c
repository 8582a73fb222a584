#include "client/copy.h"

static void release_entries(oa__entries *entries, const oa_allocator *allocator) {
    for (uint32_t i = 0; i < entries->list.count; i++) {
        oa__writer_release(&entries->list.items[i].state);
        oa__writer_release(&entries->list.items[i].skeleton);
    }
    OA__RELEASE(allocator, entries->list);
    oa__map_release(&entries->places, allocator);
}

void oa__copy_release(oa__copy *copy) {
    release_entries(&copy->parts, copy->allocator);
    release_entries(&copy->components, copy->allocator);
    *copy = (oa__copy){.allocator = copy->allocator};
}

static oa__entry_copy *find(const oa__entries *entries, uint64_t key) {
    uint32_t place = oa__map_get(&entries->places, key);
    return place != OA__NONE ? &entries->list.items[place] : NULL;
}

// NULL if there is no memory.
static oa__entry_copy *add(oa__entries *entries, const oa_allocator *allocator, uint64_t key) {
    oa__entry_copy blank = {.state.allocator = allocator, .skeleton.allocator = allocator};
    if (!OA__RESERVE(allocator, entries->list, 1) || !oa__map_put(&entries->places, allocator, key, entries->used)) {
        return NULL;
    }
    if (entries->used == entries->list.count) {
        entries->list.items[entries->list.count++] = blank;
    }
    oa__entry_copy *entry = &entries->list.items[entries->used++];
    entry->key = key;
    oa__writer_clear(&entry->state);
    oa__writer_clear(&entry->skeleton);
    return entry;
}

static void drop(oa__entries *entries, const oa_allocator *allocator, oa__entry_copy *entry) {
    oa__entry_copy dropped = *entry;
    *entry = entries->list.items[--entries->used];
    entries->list.items[entries->used] = dropped;
    oa__map_put(&entries->places, allocator, entry->key, (uint32_t)(entry - entries->list.items));
    oa__map_remove(&entries->places, dropped.key);
}

static void mark_stale(oa__entries *entries) {
    for (uint32_t i = 0; i < entries->used; i++) {
        entries->list.items[i].is_stale = true;
    }
}

static void drop_stale(oa__entries *entries, const oa_allocator *allocator) {
    for (uint32_t i = entries->used; i-- > 0;) {
        if (entries->list.items[i].is_stale) {
            drop(entries, allocator, &entries->list.items[i]);
        }
    }
}

static int64_t unpaused_at(const oa__copy *copy, int64_t now_ns) {
    return copy->unpaused_ns + (copy->is_paused ? 0 : OA__MAX(now_ns - copy->read_ns, 0));
}

static oa_status take_entry(oa__copy *copy, oa__span bytes) {
    overanim_v1_Entry m;
    if (!OA__DECODE(Entry, bytes, &m) || (m.component == 0 && m.part == 0)) {
        return OA_ERR_PROTOCOL;
    }
    oa__entries *entries = m.component != 0 ? &copy->components : &copy->parts;
    uint64_t key = m.component != 0 ? m.component : m.part;
    oa__entry_copy *entry = find(entries, key);
    if (m.gone) {
        if (entry != NULL) {
            drop(entries, copy->allocator, entry);
        }
        return OA_OK;
    }
    entry = entry != NULL ? entry : add(entries, copy->allocator, key);
    if (entry == NULL) {
        return OA_ERR_MEMORY;
    }
    entry->is_stale = entry->is_moved = false;
    entry->revision = m.revision;
    entry->generation = m.has_generation ? m.generation : entry->generation;
    entry->transform = (oa_transform){{m.position.x, m.position.y, m.position.z},
                                      {m.rotation.x, m.rotation.y, m.rotation.z, m.rotation.has_w ? m.rotation.w : 1}};
    oa__field field;
    OA__EACH_FIELD(bytes, field) {
        if (field.number == OA__FIELD(Entry, state) || field.number == OA__FIELD(Entry, skeleton)) {
            oa__writer *kept = field.number == OA__FIELD(Entry, state) ? &entry->state : &entry->skeleton;
            oa__writer_clear(kept);
            oa__write(kept, field.span.bytes, field.span.size);
            entry->written_ns = kept == &entry->state ? copy->unpaused_ns : entry->written_ns;
        }
    }
    return entry->state.has_failed || entry->skeleton.has_failed ? OA_ERR_MEMORY : OA_OK;
}

oa_status oa__copy_take(oa__copy *copy, const overanim_v1_Changes *changes, oa__span bytes, int64_t at_ns) {
    copy->unpaused_ns = copy->epoch != 0 ? unpaused_at(copy, at_ns) : 0;
    copy->read_ns = copy->epoch != 0 ? OA__MAX(at_ns, copy->read_ns) : at_ns;
    copy->is_paused = changes->paused;
    copy->tick = changes->tick;
    copy->revision = changes->revision;
    if (changes->whole_begins) {
        mark_stale(&copy->parts);
        mark_stale(&copy->components);
    }
    oa__field field;
    OA__EACH_FIELD(bytes, field) {
        oa_status status = field.number == OA__FIELD(Changes, entries) ? take_entry(copy, field.span) : OA_OK;
        if (status != OA_OK) {
            return status;
        }
    }
    if (changes->whole_ends) {
        drop_stale(&copy->parts, copy->allocator);
        drop_stale(&copy->components, copy->allocator);
    }
    copy->number = changes->has_number ? changes->number : copy->number;
    return OA_OK;
}

void oa__copy_move(oa__copy *copy, const oa_command *transform, uint64_t tick) {
    oa__entry_copy *entry = find(&copy->components, transform->component);
    uint64_t revision = copy->revision + (tick + 1 - copy->tick);
    // An entry that was written after that tick has it already, or something later.
    if (entry != NULL && (revision > entry->revision || (revision == entry->revision && entry->is_moved))) {
        entry->revision = revision;
        entry->is_moved = true;
        entry->transform.position = transform->has.position ? transform->position : entry->transform.position;
        entry->transform.rotation = transform->has.rotation ? transform->rotation : entry->transform.rotation;
    }
}

bool oa__copy_has(const oa__copy *copy, uint64_t component, uint32_t generation) {
    const oa__entry_copy *entry = find(&copy->components, component);
    return entry != NULL && entry->generation == generation;
}

size_t oa__copy_count(const oa__copy *copy) {
    return (size_t)copy->parts.used + copy->components.used;
}

uint64_t oa__copy_put(oa__writer *w, uint32_t field, const oa__copy *copy, size_t index, int64_t now_ns) {
    bool is_part = index < copy->parts.used;
    const oa__entry_copy *entry =
        is_part ? &copy->parts.list.items[index] : &copy->components.list.items[index - copy->parts.used];
    uint32_t start = oa__open(w, field);
    if (is_part) {
        oa__put_fixed64(w, OA__FIELD(Entry, part), entry->key);
    } else {
        overanim_v1_Position position = oa__position_message(entry->transform.position);
        overanim_v1_Quat rotation = oa__quat_message(entry->transform.rotation);
        oa__put_varint(w, OA__FIELD(Entry, component), entry->key);
        OA__ENCODE(w, OA__FIELD(Entry, position), Position, &position);
        OA__ENCODE(w, OA__FIELD(Entry, rotation), Quat, &rotation);
        oa__put_bytes(w, OA__FIELD(Entry, skeleton), entry->skeleton.items, entry->skeleton.count);
    }
    oa__put_varint(w, OA__FIELD(Entry, revision), entry->revision);
    oa__put_varint(w, OA__FIELD(Entry, age_ns), (uint64_t)(unpaused_at(copy, now_ns) - entry->written_ns));
    oa__put_bytes(w, OA__FIELD(Entry, state), entry->state.items, entry->state.count);
    oa__close(w, start);
    return is_part ? 0 : entry->key;
}
