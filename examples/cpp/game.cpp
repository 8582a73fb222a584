// A C++ game loop, with the game server and one player in a single program. The server punches a ball three times, and
// the player predicts the second punch and dents the ball's mesh. Usage: game [ADDRESS]
#include <overanim/client.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <thread>
#include <vector>

namespace {

constexpr uint64_t ball_id = 1;
constexpr float ball_radius_cm = 50;
constexpr uint64_t punches = 3;
constexpr uint64_t players_own_punch = 2;
// This game waits for each punch, however late it is. A real one keeps the defaults, and drops stale ones.
constexpr uint32_t patience_s = 60;

using Client = std::unique_ptr<oa_client, decltype(&oa_client_destroy)>;

void require(oa_status status) {
    if (status != OA_OK) {
        throw std::runtime_error(oa_status_text(status));
    }
}

Client connect(oa_client_def def, const char *daemon) {
    def.world = "cpp-example";
    oa_address address;
    require(oa_address_resolve(daemon, &address));
    oa_client *created = nullptr;
    require(oa_client_create(&def, &created));
    Client client(created, oa_client_destroy);
    require(oa_client_connect(client.get(), &address));
    return client;
}

// A real game would carry on without its daemon, as the client reconnects by itself.
void poll(const Client &client) {
    oa_client_poll(client.get());
    oa_client_status status;
    oa_client_get_status(client.get(), &status);
    if (status.reason[0] != '\0') {
        throw std::runtime_error(status.reason);
    }
}

// The key ties the player's prediction to the server's command.
oa_command punch(uint64_t key) {
    oa_command hit = oa_command_hit(ball_id, 60);
    hit.key = key;
    hit.space = OA_SPACE_COMPONENT;
    OA_SET(hit, contact_point, {ball_radius_cm, 0, 0});
    OA_SET(hit, contact_normal, {1, 0, 0});
    hit.direction = {-1, 0, 0};
    return hit;
}

class Server {
  public:
    explicit Server(const char *daemon) : client_(connect(definition(), daemon)) {
        send(oa_command_spawn(ball_id, nullptr));
    }

    void send(const oa_command &command) {
        require(oa_client_send(client_.get(), &command, nullptr));
    }

    void frame() {
        poll(client_);
    }

    // Ends the session once the queued commands have landed.
    void leave() {
        send(oa_command_despawn(ball_id));
        oa_client_close(client_.get());
        for (oa_client_status status{}; status.state != OA_CLIENT_CLOSED; oa_client_wait(client_.get(), 16)) {
            oa_client_poll(client_.get());
            oa_client_get_status(client_.get(), &status);
        }
    }

  private:
    static oa_client_def definition() {
        oa_client_def def = oa_client_def_default();
        def.name = "server";
        def.reset = true;
        def.pulse_expiry_ms = patience_s * 1000;
        def.on_result = [](void *, const oa_command_result *result) {
            if (result->kind == OA_COMMAND_HIT) {
                std::printf("server: punch %d is %s\n", int(result->key), oa_result_name(result->outcome.result));
            }
        };
        return def;
    }

    Client client_;
};

class Ball {
  public:
    Ball() {
        constexpr float step = 3.14159265F / 12;
        for (int ring = 1; ring < 12; ring++) {
            for (int spoke = 0; spoke < 24; spoke++) {
                float tilt = step * float(ring), turn = step * float(spoke), across = ball_radius_cm * std::sin(tilt);
                rest_.push_back({across * std::cos(turn), across * std::sin(turn), ball_radius_cm * std::cos(tilt)});
            }
        }
        drawn_ = rest_;
    }

    // A renderer would upload `drawn_` next. This gives how far its furthest vertex has moved.
    float deform(const oa_silhouette &silhouette) {
        oa_mesh mesh{};
        mesh.vertex_count = rest_.size();
        mesh.positions = rest_.data();
        mesh.out_positions = drawn_.data();
        oa_deform(&silhouette, &mesh);
        float furthest = 0;
        for (size_t i = 0; i < rest_.size(); i++) {
            const oa_vec3 &from = rest_[i], &to = drawn_[i];
            furthest = std::max(furthest, std::hypot(to.x - from.x, to.y - from.y, to.z - from.z));
        }
        return furthest;
    }

  private:
    std::vector<oa_vec3> rest_, drawn_;
};

class Player {
  public:
    explicit Player(const char *daemon) : client_(nullptr, oa_client_destroy) {
        oa_replica_def callbacks = oa_replica_def_default();
        callbacks.context = this;
        callbacks.prediction_timeout_s = patience_s;
        callbacks.on_response_start = [](void *self, const oa_response_start *start) {
            static_cast<Player *>(self)->last_punch_ = start->key;
            std::printf("player: punch %d starts %s%s\n", int(start->key), start->rule,
                        start->is_predicted ? ", predicted" : "");
        };
        oa_client_def def = oa_client_def_default();
        def.role = OA_ROLE_VIEWER;
        def.replica = &callbacks;
        client_ = connect(def, daemon);
    }
    Player(Player &&) = delete; // The callback has its address.

    void predict(const oa_command &hit) {
        oa_replica_predict(replica(), &hit);
    }

    void frame() {
        poll(client_);
        oa_replica_update(replica(), oa_now_ns());
        oa_silhouette silhouette;
        sees_ball_ = oa_replica_silhouette(replica(), ball_id, &silhouette) == OA_OK;
        if (sees_ball_) {
            moved_cm_ = ball_.deform(silhouette);
            most_moved_cm_ = std::max(most_moved_cm_, moved_cm_);
        }
    }

    bool has_seen_out(uint64_t punch) const {
        return sees_ball_ && last_punch_ == punch && oa_replica_busy_components(replica(), nullptr, 0) == 0;
    }

    void report() const {
        std::printf("player: the mesh moved by up to %.1f cm, and is now %g cm from rest\n", most_moved_cm_, moved_cm_);
    }

  private:
    oa_replica *replica() const {
        return oa_client_replica(client_.get());
    }

    Client client_;
    Ball ball_;
    bool sees_ball_ = false;
    uint64_t last_punch_ = 0;
    float moved_cm_ = 0, most_moved_cm_ = 0;
};

void play(const char *daemon) {
    Server server(daemon);
    Player player(daemon);
    for (uint64_t thrown = 0; !player.has_seen_out(punches);) {
        if (player.has_seen_out(thrown)) {
            oa_command hit = punch(++thrown);
            if (thrown == players_own_punch) {
                player.predict(hit); // A real player would also tell the server, over the game's own channel.
            }
            server.send(hit);
        }
        server.frame();
        player.frame();
        std::this_thread::sleep_for(std::chrono::milliseconds(16)); // The rest of the frame.
    }
    player.report();
    server.leave();
}

} // namespace

int main(int argc, char **argv) {
    try {
        play(argc > 1 ? argv[1] : OA_DEFAULT_ADDRESS);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "game: %s\n", error.what());
        return 1;
    }
}
