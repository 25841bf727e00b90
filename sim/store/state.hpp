// All the arrays of a rank: the persistent fields in their store, and what a pass needs besides.
#pragma once

#include "sim/store/end_store.hpp"
#include "sim/store/sparse_store.hpp"

namespace spillway {

class State {
 public:
  // The model's geometry must be prepared, since the sparse fields are listed here.
  explicit State(const StoreContext& context);
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  [[nodiscard]] const StoreContext& context() const { return context_; }
  [[nodiscard]] PlaneStore& store() const { return *store_; }
  [[nodiscard]] const std::vector<EndStore>& ends() const { return ends_; }
  [[nodiscard]] Index device_bytes() const;

  // Lists the sparse fields, anew if need be.
  void list_sparse();

  // As in `PlaneStore`, with the sparse fields too.
  void fetch(const Transfer& transfer);
  void end_pass(int steps);

  // The dense fields that kernels see after some steps of a pass.
  [[nodiscard]] FieldViews views(int swaps_done = 0) const;

  // Adds the sparse fields to `views`, for as many of `planes` as one launch can take, and returns
  // those. The window numbers the planes lower by `shift`.
  PlaneRange show_sparse(PlaneRange planes, int shift, FieldViews& views) const;

  // Where a stage of the step saves its wrap planes, if the rank wraps alone.
  [[nodiscard]] const FieldViews& wrap_planes(int stage) const { return wrap_planes_.at(stage); }

  // These show the host a few dense planes at a time, so the state is never copied whole. The
  // device must be idle. `read` shows every persistent field.
  void read(PlaneRange planes, const PlaneVisitor& visitor);
  void write(FieldKind kind, PlaneRange planes, const PlaneVisitor& visitor);

  // Has both report the first plane of each batch after the first.
  void on_progress(std::function<void(int z)> report) { progress_ = std::move(report); }

 private:
  void visit(const FieldIds& fields, PlaneRange planes, Intent intent, const PlaneVisitor& visitor);
  void visit_unpacked(const FieldIds& fields, const FieldViews& packed, PlaneRange planes,
                      Intent intent, const PlaneVisitor& visitor);

  StoreContext context_;
  std::unique_ptr<PlaneStore> store_;
  std::vector<Buffer> buffers_;
  std::vector<SparseStore> sparse_;
  std::vector<EndStore> ends_;
  FieldViews scratch_;
  FieldIds persistent_;
  std::vector<FieldViews> wrap_planes_;
  BatchBuffer dense_;
  std::function<void(int)> progress_;
};

}  // namespace spillway
