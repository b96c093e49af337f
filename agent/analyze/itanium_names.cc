// The tree is walked, since in the text `<` and `(` are too ambiguous to cut arguments out.
#include "agent/analyze/itanium_names.h"

#include <cxxabi.h>
#include <llvm/Demangle/ItaniumDemangle.h>

#include <memory>
#include <memory_resource>

namespace qaas {
namespace {

namespace tree = llvm::itanium_demangle;
using tree::Node;

// The methods are named as the parser calls them.
class NodeArena {
 public:
  template <typename Kind, typename... Parts>
  Kind* makeNode(Parts&&... parts) {
    return new (memory_.allocate(sizeof(Kind))) Kind(std::forward<Parts>(parts)...);
  }
  void* allocateNodeArray(std::size_t count) { return memory_.allocate(count * sizeof(void*)); }

 private:
  std::pmr::monotonic_buffer_resource memory_;
};

// Accepts two kinds of everyday symbols that LLVM 19 refuses.
class SymbolParser : public tree::AbstractManglingParser<SymbolParser, NodeArena> {
 public:
  explicit SymbolParser(std::string_view symbol)
      : AbstractManglingParser(symbol.begin(), symbol.end()) {}

  // A generic lambda's parameters, whose template arguments LLVM has forgotten by then.
  Node* parseTemplateParam() {
    const char* start = First;
    Node* known = AbstractManglingParser::parseTemplateParam();
    return known != nullptr || First == start ? known : make<tree::NameType>("auto");
  }

  // GCC's `std::trait<T>::value`, as in std::swap.
  Node* parseUnresolvedType() {
    return look() == 'S' ? parseType() : AbstractManglingParser::parseUnresolvedType();
  }
};

using MallocText = std::unique_ptr<char, void (*)(void*)>;

std::string Print(const Node* node) {
  tree::OutputBuffer out;
  node->print(out);
  const MallocText text(out.getBuffer(), std::free);
  return std::string(std::string_view(out));
}

// Calls `visit` with the node's parts, if it is of that kind.
template <typename Kind, typename Visit>
bool Match(const Node* node, const Visit& visit) {
  if (node->getKind() != tree::NodeKind<Kind>::Kind) return false;
  static_cast<const Kind*>(node)->match(visit);
  return true;
}

void AddScopes(const Node* node, Strings& scopes) {
  const auto first = [&](const Node* name, auto...) { AddScopes(name, scopes); };
  const auto second = [&](auto, const Node* name, auto...) { AddScopes(name, scopes); };
  const auto both = [&](const Node* outer, const Node* inner) {
    AddScopes(outer, scopes);
    AddScopes(inner, scopes);
  };
  const auto unnamed = [&](auto...) { scopes.emplace_back(); };
  const auto abbreviated = [&](tree::SpecialSubKind kind) {
    const tree::ExpandedSpecialSubstitution full(kind);
    Append(scopes, Strings{"std", std::string(static_cast<const Node&>(full).getBaseName())});
  };
  const auto structor = [&](auto, bool destructor, auto) {
    scopes.push_back((destructor ? "~" : "") + (scopes.empty() ? "" : scopes.back()));
  };
  const auto thunk = [&](std::string_view kind, const Node* target) {
    AddScopes(target, scopes);
    scopes.front().insert(0, kind);
  };
  if (Match<tree::DotSuffix>(node, first) || Match<tree::NameWithTemplateArgs>(node, first) ||
      Match<tree::AbiTagAttr>(node, first) || Match<tree::FunctionEncoding>(node, second) ||
      Match<tree::ModuleEntity>(node, second) || Match<tree::MemberLikeFriendName>(node, second) ||
      Match<tree::NestedName>(node, both) || Match<tree::LocalName>(node, both) ||
      Match<tree::ClosureTypeName>(node, unnamed) || Match<tree::UnnamedTypeName>(node, unnamed) ||
      Match<tree::SpecialSubstitution>(node, abbreviated) ||
      Match<tree::ExpandedSpecialSubstitution>(node, abbreviated) ||
      Match<tree::CtorDtorName>(node, structor) || Match<tree::SpecialName>(node, thunk)) {
    return;
  }
  const std::string name = Print(node);
  // Clang's and GCC's names for a class that has none.
  scopes.push_back(name.starts_with("$_") || name.starts_with("._") ? "" : name);
}

// The parser recurses, and would also take `f` for the type `float`.
bool IsMangled(std::string_view symbol) {
  constexpr std::size_t kLongest = 16 << 10;
  return symbol.starts_with("_Z") && symbol.size() <= kLongest;
}

}  // namespace

std::string DemangleItanium(std::string_view symbol) {
  if (!IsMangled(symbol)) return {};
  SymbolParser parser(symbol);
  const Node* root = parser.parse();
  if (root == nullptr) {
    const MallocText text(
        abi::__cxa_demangle(std::string(symbol).c_str(), nullptr, nullptr, nullptr), std::free);
    return text ? text.get() : "";
  }
  std::string name;
  const auto clone = [&](const Node* function, std::string_view suffix) {
    name = Print(function) + " [clone " + std::string(suffix) + "]";
  };
  return Match<tree::DotSuffix>(root, clone) ? name : Print(root);
}

Strings ItaniumScopes(std::string_view symbol) {
  Strings scopes;
  if (!IsMangled(symbol)) return scopes;
  SymbolParser parser(symbol);
  if (const Node* root = parser.parse(/*ParseParams=*/false)) AddScopes(root, scopes);
  return scopes;
}

}  // namespace qaas
