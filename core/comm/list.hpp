#pragma once

#include <utility>

namespace transom::comm {

/// A base of what can be in a List. A class that is in two lists at once has two, told apart by
/// their `Role`.
template <class Role>
struct ListHook {
  ListHook *previous = nullptr;
  ListHook *next = nullptr;

  bool is_linked() const { return next != nullptr; }
  void unlink() {
    previous->next = next;
    next->previous = previous;
    next = nullptr;
  }
};

/// A queue that allocates nothing and owns nothing, and that an item can leave in constant time.
template <class Item, class Role = Item>
class List {
 public:
  List() = default;
  List(const List &) = delete;
  List &operator=(const List &) = delete;

  bool is_empty() const { return ends_.next == &ends_; }
  Item &front() const { return static_cast<Item &>(*ends_.next); }

  void push_back(Item &item) {
    ListHook<Role> &link = item;
    link.previous = ends_.previous;
    link.next = &ends_;
    ends_.previous->next = &link;
    ends_.previous = &link;
  }

  /// The first item that passes the test, or null.
  template <class Test>
  Item *find(Test test) const {
    for (ListHook<Role> *link = ends_.next; link != &ends_; link = link->next) {
      if (test(static_cast<Item &>(*link))) return static_cast<Item *>(link);
    }
    return nullptr;
  }

  template <class Action>
  void for_each(Action action) const {
    find([&](Item &item) {
      action(item);
      return false;
    });
  }

  /// Hands each item to `dispose`, which may destroy it.
  template <class Action>
  void clear(Action dispose) {
    for (ListHook<Role> *link = ends_.next; link != &ends_;) {
      dispose(static_cast<Item &>(*std::exchange(link, link->next)));
    }
    ends_ = {&ends_, &ends_};
  }

 private:
  ListHook<Role> ends_{&ends_, &ends_};
};

}  // namespace transom::comm
