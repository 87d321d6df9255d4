/// Releasing and taking the GIL, in a way that survives Python's exit.
///
/// Python ends a daemon thread that asks for the GIL after the exit has begun, with pthread_exit.
/// That unwinds C++ frames which may not throw, and which release Python objects without the GIL.
/// Here such a thread sleeps instead, as it does from Python 3.14 on. So the bindings use these,
/// and never pybind11's gil_scoped_release or gil_scoped_acquire.
#pragma once

#include <pybind11/pybind11.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <thread>

namespace firesight::python {
namespace py = pybind11;

[[noreturn]] inline void sleep_until_exit() {
  while (true) ::pause();
}

/// Calls a function of Python's C API. Those throw nothing, so only pthread_exit can unwind this.
/// Inlined into a destructor, it would terminate the process before it could sleep.
template <class Call>
[[gnu::noinline]] auto sleeping_if_ended(const Call& call) {
  struct Guard {
    bool returned = false;
    ~Guard() {
      if (!returned) sleep_until_exit();
    }
  } guard;
  const auto result = call();
  guard.returned = true;
  return result;
}

/// pybind11 also takes the GIL itself, in functions that may not throw. A thread that Python ends
/// there calls std::terminate, so from the start of the exit on, that puts it to sleep too.
inline void spare_ended_threads_at_exit() {
  py::module_::import("atexit").attr("register")(py::cpp_function([] {
    static const std::thread::id exiting = std::this_thread::get_id();
    static const std::terminate_handler usual = std::get_terminate();
    std::set_terminate([] {
      if (Py_IsInitialized() == 0 && std::this_thread::get_id() != exiting) sleep_until_exit();
      usual();
    });
  }));
}

/// Lets other threads run Python while this one runs C++.
class ReleasedGil {
 public:
  ReleasedGil() {
    // Registered as Python ends, the handler runs before any static object's destructor.
    [[maybe_unused]] static const int registered =
        Py_AtExit([] { ::on_exit(skip_destructors_if_busy, nullptr); });
    ++busy_threads();
    state_ = PyEval_SaveThread();
  }
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil() {
    --busy_threads();
    sleeping_if_ended([this] {
      PyEval_RestoreThread(state_);
      return true;
    });
  }

 private:
  static std::atomic<int>& busy_threads() {
    static std::atomic<int> count = 0;
    return count;
  }

  /// Nobody waits for a daemon thread, so it may still use the static objects of any library.
  static void skip_destructors_if_busy(int status, void* /*unused*/) {
    if (busy_threads() == 0) return;
    std::fflush(stdout);
    std::_Exit(status);
  }

  PyThreadState* state_ = nullptr;
};

/// Lets any thread use Python objects.
class AcquiredGil {
 public:
  AcquiredGil() {
    if (Py_IsInitialized() == 0 && PyGILState_GetThisThreadState() == nullptr) sleep_until_exit();
    state_ = sleeping_if_ended(PyGILState_Ensure);
    taken_before_exit_ = Py_IsInitialized() != 0;
  }
  AcquiredGil(const AcquiredGil&) = delete;
  AcquiredGil& operator=(const AcquiredGil&) = delete;
  ~AcquiredGil() {
    // If the exit began in between, another thread has the GIL and this one is being ended.
    if (taken_before_exit_ && Py_IsInitialized() == 0) sleep_until_exit();
    PyGILState_Release(state_);
  }

 private:
  PyGILState_STATE state_{};
  bool taken_before_exit_ = false;
};

/// `function(*arguments)`, with the GIL held. Python code gives up the GIL now and then, so its
/// thread may be ended in it.
inline py::object call_python(py::handle function, const py::tuple& arguments) {
  PyObject* result =
      sleeping_if_ended([&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); });
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

using ReleaseGil = py::call_guard<ReleasedGil>;

template <class Work>
auto without_gil(const Work& work) {
  const ReleasedGil released;
  return work();
}

}  // namespace firesight::python
